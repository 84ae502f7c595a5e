"""Install into .venv, then answer a question on the embedded model.

python3 scripts/quickstart.py ["Your question"] [flags of `aurora ask`]
"""

import sys

from environment import install, python

QUESTION = "A tram has 3 cars with 48 seats each. If 97 seats are taken, how many are free?"

DOWNLOADS = """\
The first run downloads, once:
  Python packages into .venv   about 0.8 GB (2.4 GB on disk)
  SmolLM3-3B                   6.2 GB, converted for OpenVINO, where that suits the processor;
                               otherwise, or with AURORA_ENGINE=llama.cpp, 1.9 GB for llama.cpp
                               (6.2 GB where the ready file is refused)
  all-MiniLM-L6-v2             0.1 GB
  with documents               0.5 GB, for a reranker and an entailment model
Ctrl-C stops it; the same command goes on."""

if __name__ == "__main__":
    install("web,studio", DOWNLOADS)
    asked = sys.argv[1:] if sys.argv[1:] and sys.argv[1][:1] != "-" else [QUESTION, *sys.argv[1:]]
    sys.exit(python("-m", "aurora_cot", "ask", "--yes", *asked))
