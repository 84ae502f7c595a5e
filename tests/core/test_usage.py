from aurora_cot.core.usage import usage


def entry(step, started, ended, tokens=10):
    counts = {"calls": 1, "input_tokens": tokens, "output_tokens": tokens}
    return {"step": step, "started": started, "ended": ended, **counts}


def test_parallel_work_counts_once_and_a_pause_not_at_all():
    total = usage([entry("identify", 0, 1), entry("sample", 100, 103), entry("sample", 101, 102)])
    assert (total["seconds"], total["by_step"]["sample"]["seconds"]) == (4, 3)
    assert (total["calls"], total["total_tokens"]) == (3, 60)


def test_one_unreported_cost_makes_the_total_unknown():
    total = usage([entry("identify", 0, 1), entry("sample", 1, 2, tokens=None)])
    assert (total["total_tokens"], total["by_step"]["identify"]["total_tokens"]) == (None, 20)
