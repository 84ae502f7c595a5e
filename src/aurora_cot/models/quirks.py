"""What is peculiar to particular servers and models, as data. A new quirk is a new row here.

Servers agree on few codes, so their wording is read too. Patterns ignore case unless they say
otherwise, and a comment names where each was seen.
"""

from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    KEY = auto()
    FORBIDDEN = auto()
    NO_QUOTA = auto()
    NOT_FOUND = auto()
    UNREACHABLE = auto()
    WRONG_ADDRESS = auto()
    LOADING = auto()
    BUSY = auto()  # the service is overloaded, which may last for minutes
    TOO_LONG = auto()
    CROWDED = auto()  # calls that share one context overflowed it together
    OUT_OF_ROOM = auto()  # hidden thinking used up the reply's limit
    FILTERED = auto()
    REJECTED = auto()
    RATE_LIMIT = auto()
    TIMEOUT = auto()
    PASSING = auto()


class Wording(NamedTuple):
    kind: Kind
    pattern: str
    statuses: tuple[int, ...] = ()
    """The only statuses with which the words mean this, if not any."""


_NO_SYSTEM_ROLE = r"only user and assistant roles|roles must alternate"  # chat templates
_ONE_CHOICE = r"only one (completion )?(choice|candidate)"  # llama.cpp, Gemini
_REPLY_LIMIT = r"max_?(output|new)_?tokens|maximum tokens you requested"  # Vertex, TGI, Bedrock
_STARTING = r"loading|being loaded|warming up|starting up"

# The first that matches decides, before the status does.
WORDINGS = (
    Wording(Kind.NO_QUOTA, r"insufficient_quota|billing_hard_limit"),  # OpenAI
    Wording(Kind.NO_QUOTA, r"credit balance is too low|reached your .{0,40}usage limit"),  # Claude
    Wording(Kind.NO_QUOTA, r"(?-i:PerDay)|per_day|spending cap"),  # Gemini
    Wording(Kind.NO_QUOTA, r"free-models-per-day|can only afford|key limit exceeded"),  # OpenRouter
    Wording(Kind.NO_QUOTA, r"usage limits?\b", (400, 403)),
    Wording(Kind.NO_QUOTA, r"usage_limit_reached|exceeded_current_quota|spending limit"),
    Wording(Kind.NO_QUOTA, r"insufficient (account )?(balance|credit|funds)|out of credits"),
    Wording(Kind.NO_QUOTA, r"budget_exceeded|budget has been exceeded|ExceededBudget"),  # LiteLLM
    Wording(Kind.NO_QUOTA, r"billing_not_active|\barrearage\b"),  # OpenAI, Alibaba
    Wording(Kind.FORBIDDEN, r"location is not supported|organization_restricted"),  # Gemini, Groq
    Wording(Kind.KEY, r"invalid_api_key|(no|invalid|incorrect|expired) api key"),
    Wording(Kind.KEY, r"api_key_invalid|api key (not valid|(has |is )?expired)"),  # Gemini
    Wording(Kind.KEY, r"\b(key|token) (has |is |was |been )*(expired|revoked)", (400, 403)),
    Wording(Kind.KEY, r"\bexpired[ _](key|token)\b", (400, 403)),  # LiteLLM
    Wording(Kind.LOADING, r"(?<!error )(?<!failed )loading model", (503,)),  # llama.cpp
    Wording(Kind.LOADING, r"llm server loading model"),  # Ollama
    Wording(Kind.LOADING, rf"model\b.{{0,80}}\bis (still |currently )?({_STARTING})"),
    Wording(Kind.LOADING, r"model (is )?(not (yet )?ready|loading)\b(?! (fail|error))", (429, 503)),
    Wording(Kind.BUSY, r"overloaded_error"),  # Claude, also in the middle of a stream
    Wording(Kind.BUSY, r"overloaded|(?-i:UNAVAILABLE)|high demand|over capacity", (503,)),  # Gemini
    Wording(Kind.OUT_OF_ROOM, r"max_tokens or model output limit was reached"),  # OpenAI, Azure
    Wording(Kind.CROWDED, r"context size has been exceeded"),  # llama.cpp
    Wording(Kind.REJECTED, r"max_(completion_)?tokens`? must be less than"),  # Groq
    Wording(Kind.REJECTED, rf"not allowed to request logprobs|{_NO_SYSTEM_ROLE}|{_ONE_CHOICE}"),
    Wording(Kind.TOO_LONG, r"context[ _](length|size|window|limit)|(prompt|input) (is )?too long"),
    Wording(Kind.TOO_LONG, r"maximum model length|input token count|`inputs` tokens"),
    Wording(Kind.TOO_LONG, r"request too large"),  # Groq, OpenAI
    Wording(Kind.FILTERED, r"content_filter|content_policy|flagged|moderation", (400, 403)),
    Wording(Kind.NOT_FOUND, r"model_not_found|not a valid model|invalid model|no models loaded"),
    Wording(Kind.NOT_FOUND, r"model_decommissioned"),  # Groq
    Wording(Kind.WRONG_ADDRESS, r"unexpected endpoint"),  # LM Studio
)

# In a 429, a period too long to wait out: Groq, OpenAI, Claude, GitHub, Cohere.
LONG_PERIOD = r"(per|/) ?(day|week|month)\b|\b(daily|weekly|monthly)\b|per 86400s"

STATUSES = {
    401: Kind.KEY,
    402: Kind.NO_QUOTA,
    403: Kind.FORBIDDEN,
    404: Kind.NOT_FOUND,
    405: Kind.NOT_FOUND,
    408: Kind.PASSING,
    409: Kind.PASSING,
    413: Kind.TOO_LONG,
    429: Kind.RATE_LIMIT,
    529: Kind.BUSY,
}

# How an error names a parameter, where that is not simply by its name.
PARAMETERS = {
    "n": rf"(?<![\w\\])n(_cmpl)?\b|\bslots\b|multiple (choices|candidates)|{_ONE_CHOICE}",
    "max_tokens": rf"\bmax_tokens\b|{_REPLY_LIMIT}",
    "max_completion_tokens": rf"\bmax_completion_tokens\b|{_REPLY_LIMIT}",
    "logprobs": r"log_?probs|log probabilities",
    "response_format": r"format\b|schema|structured output|grammar|guided",
    "stream": r"\bstream(ing)?\b",
    "stop": r"\bstop(_sequences)?\b",
    "system": rf"system (role|message|prompt)|'system'|developer instruction|{_NO_SYSTEM_ROLE}",
}
UNSUPPORTED = r"unsupported|not support|unexpected keyword|slots"
TOO_LARGE = (
    r"slots|between|range|at most|up to|too (large|many)|maximum|(less|more|greater) than|exceed|<="
)
ONLY_THIS_VALUE = r"invalid (json )?schema|schema is too"

# Token counts in errors. `context` is the most that a prompt and its longest reply may come to,
# `total` is what ours came to, `prompt` is the prompt alone, and `reply` is the most for the reply.
TOKEN_COUNTS = (
    r"maximum context length (?:is|of) (?P<context>\d+)",  # vLLM, SGLang, OpenAI
    r"context length is only (?P<context>\d+)",  # vLLM
    r"Current length is (?P<total>\d+) while limit is (?P<context>\d+)",  # Cerebras
    r"you requested (?:a total of |about )?(?P<total>\d+)(?!\d| output)",
    r"request has (?P<prompt>\d+) input tokens",  # vLLM
    r"Limit:? (?P<context>\d+), Requested:? ~?(?P<total>\d+)",  # Groq
    r"context limit: (?P<prompt>\d+) \+ \d+ > (?P<context>\d+)",  # Claude
    r"must be <= (?P<context>\d+)\. Given: (?P<prompt>\d+) `inputs`",  # Hugging Face, Together
    r"can only afford (?P<reply>\d+)",  # OpenRouter
)

# What LangChain's profiles do not say. They omit OpenAI's dated, older and newest models. And from
# version 3 on, Gemini takes a temperature, but Google warns that a low one makes it loop.
OPENAI_REASONER = r"o\d|gpt-[5-9](?!.*chat)"
NEW_GEMINI = r"gemini-(?![12]\.)"

# Marks around thinking. Each is tried in this order, with case.
THINKING_ENDS = (
    r"(?i:[<\[]/(?:think|thinking|thought)[>\]])",
    r"<\|channel\|>final(?: ?<\|constrain\|>\w{1,20})?<\|message\|>",  # gpt-oss
    r"assistantfinal",  # the same, from a server that drops special tokens
    r"<channel\|>",  # Gemma 4
    r"◁/think▷|</seed:think>|<\|END_THINKING\|>|<\|end_of_thought\|>",  # Kimi, Seed, Command, Sky
    r"</mm:think>|<\|inner_suffix\|>|<unused95>",  # MiniMax, Apertus, MedGemma
    r"\[BEGIN FINAL RESPONSE\]",  # Apriel
)
THINKING_STARTS = (
    r"(?i:[<\[](?:think|thinking|thought)[>\]])",
    r"<\|channel\|?>(?:thought\n?)?",
    r"\Aanalysis(?=[A-Z])",
    r"◁think▷|<seed:think>|<\|START_THINKING\|>|<\|begin_of_thought\|>",
    r"<mm:think>|<\|inner_prefix\|>|<unused94>",
)
FRAMING = (
    r"<\|start\|>assistant|<\|(?:return|end|(?:START|END)_RESPONSE|(?:begin|end)_of_solution)\|>"
    r"|\[END FINAL RESPONSE\]"
)
THINKING_BLOCKS = {"thinking", "redacted_thinking", "reasoning", "reasoning_content"}

# Where a reply says how it ended, and the endings that leave it unfinished.
ENDING_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")
CUT = {"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
STOPPED = {"content_filter", "refusal", "error", "abort"}
STOPPED |= {"safety", "recitation", "prohibited_content", "blocklist", "spii"}  # Gemini

# OpenAI-compatible services that answer nobody without a key.
HOSTS_WITH_KEYS = {
    "api.anthropic.com",
    "api.cerebras.ai",
    "api.deepseek.com",
    "api.fireworks.ai",
    "api.groq.com",
    "api.mistral.ai",
    "api.openai.com",
    "api.together.xyz",
    "api.x.ai",
    "generativelanguage.googleapis.com",
    "openrouter.ai",
}
