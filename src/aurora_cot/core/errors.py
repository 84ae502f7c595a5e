"""Failures that a user can act on. Each message says what was wrong and what to do next."""


# The Agent Server passes a RuntimeError's message on to its clients, and hides most others'.
class AuroraError(RuntimeError):
    """A failure with a message fit to show as it is. The command line exits with 1."""


class InputError(AuroraError, ValueError):
    """A question, setting or file that cannot be used. The command line exits with 2."""


class MissingExtra(AuroraError):
    """A feature whose optional dependencies are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra: "
            f'run pip install ".[{extra}]" in your clone of aurora-cot.'
        )


class ModelError(AuroraError):
    """The model cannot be used at all (bad key, unknown model, no quota, dead server)."""


class CallFailed(AuroraError):
    """One call was lost for good. Others may still succeed."""


class PromptTooLong(CallFailed):
    """The prompt does not fit the model's context. A shorter one may."""
