"""The embedded model's own processes: the two servers, and the converter for OpenVINO.

Each is started as `python -m aurora_cot.engine`. That keeps an engine's log, crashes and threads
away from the host, which imports only `orders`, `warm` and `checkpoint`.
"""
