"""What a caller may choose for a run."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Preset = Literal["paper", "auto"]
Identification = Literal["model", "classifier"]
Demonstrations = Literal["built", "pool", "none"]
Evidence = Literal["revise", "unsettled", "first", "never"]


class Settings(BaseModel):
    """Choices that are safe to take from a remote caller. An empty one follows the preset."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    preset: Preset = Field(
        default="auto",
        description="'paper' runs every step. 'auto' spends calls only where they may help.",
    )
    confirm: bool = Field(
        default=False, description="Pause for a person to confirm the question's type."
    )
    baseline: bool = Field(
        default=False, description="Also ask for a zero-shot answer, to compare."
    )
    samples: int | None = Field(
        default=None, ge=1, description="How many rationales to sample; with stop_early, the most."
    )
    temperature: float = Field(
        default=0.7, ge=0, le=2, description="The temperature of the samples."
    )
    identification: Identification | None = Field(
        default=None,
        description="'model' asks the model for the type. "
        "'classifier' asks it only when a local classifier is unsure.",
    )
    demonstrations: Demonstrations | None = Field(
        default=None,
        description="'built' has the model write their rationales, once. "
        "'pool' uses the pools' own, with no warm-up.",
    )
    demonstration_type: str | None = Field(
        default=None, description="Take the demonstrations from this type, whatever the question's."
    )
    k: int | None = Field(default=None, ge=0, le=32, description="How many demonstrations to show.")
    reasoning: bool = Field(
        default=True, description="Off, the model is asked for the bare answer."
    )
    stop_early: bool | None = Field(
        default=None, description="Sample in small waves, and stop once the vote is settled."
    )
    programs: bool | None = Field(
        default=None,
        description="Ask for rationales as Python programs, and run them in a sandbox.",
    )
    evidence: Evidence | None = Field(
        default=None,
        description="'revise' always retrieves, refines and revises; 'unsettled' does so when "
        "the samples disagree; 'first' shows passages before sampling; 'never' does neither.",
    )
    top_k: int | None = Field(
        default=None, ge=1, le=50, description="How many passages the first search brings."
    )
    hops: int | None = Field(
        default=None,
        ge=0,
        le=5,
        description="How often to search further and answer again, when a cited reply is in doubt. "
        "0 is one plain search, with no names followed.",
    )
    check: bool | None = Field(
        default=None,
        description="Check the answer against your own passages. "
        "With guessing off it is always checked.",
    )
    judge: bool | None = Field(
        default=None,
        description="Ask the chat model about the claims that the local verifier leaves in doubt.",
    )
    arbitrate: bool | None = Field(
        default=None, description="Settle a tie with one call that reads all the rationales."
    )
    guess: bool | None = Field(
        default=None,
        description="Answer what your own sources do not cover. Left empty, it is off.",
    )
    min_confidence: float = Field(
        default=0, ge=0, le=1, description="Withhold a less certain answer."
    )
    escalate_below: float = Field(
        default=0.7,
        ge=0,
        le=1,
        description="Under this confidence, ask the stronger model, if the graph has one.",
    )
    review_below: float = Field(
        default=0, ge=0, le=1, description="Under this confidence, pause for a person's review."
    )
    token_budget: int | None = Field(
        default=None,
        ge=1,
        description="Start no further step once a question has used this many tokens.",
    )
    stream_drafts: bool = Field(
        default=False, description="Let every model call show in a `messages` stream."
    )
