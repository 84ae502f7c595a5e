"""The vote on typed output: each field's majority, and how well the samples agree on each."""

import json
from collections.abc import Sequence

from aurora_cot.answers import fields
from aurora_cot.core.state import Candidate, Draft, Update
from aurora_cot.nodes.typed_output.fill import concluded
from aurora_cot.nodes.typed_output.schema import Schema


def elect_fields(ballots: Sequence[Draft], votes: dict[str, int], schema: Schema) -> Update:
    """`votes` is the count of whole values, and at least one ballot has an answer."""
    read = [(json.loads(ballot["answer"]), ballot) for ballot in ballots if ballot["answer"]]
    values = [value for value, _ in read]
    winner = fields.merge(values)
    if schema.fault(winner):  # a rule that spans fields, which the mixture breaks
        winner = fields.by_typicality(values)[0]
    answer = schema.text_of(winner)
    by_field = fields.votes_for(json.loads(answer), values)
    # The whole is as doubtful as its weakest field. Prose counts only where there is no other.
    decisive = [vote for vote in by_field.values() if not vote.is_prose]
    backing = min(vote.votes for vote in decisive or by_field.values())
    tie = any(vote.tie for vote in decisive)
    agreement = (backing + 1) / (len(ballots) + 2)
    _, nearest = max(
        read, key=lambda pair: sum(v.votes for v in fields.votes_for(winner, [pair[0]]).values())
    )
    candidate = Candidate(
        answer=answer,
        text=concluded(nearest["text"], answer),
        agreement=round(min(agreement, 0.5) if tie else agreement, 4),
        declined=sum(ballot["declined"] for ballot in ballots),
    )
    others = {other: count for other, count in votes.items() if not schema.same(other, answer)}
    return {
        "candidate": candidate,
        "votes": {answer: backing, **others},
        "tie": tie,
        "field_agreement": {
            path: round(vote.votes / len(ballots), 4) for path, vote in by_field.items()
        },
    }
