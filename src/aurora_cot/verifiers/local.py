"""The default verifier. It runs on this machine, costs no tokens and does not trust the writer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from aurora_cot.core.state import CheckedClaim, Passage, Verdict
from aurora_cot.models import embedder
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.text.equations import equations
from aurora_cot.text.figures import figures
from aurora_cot.text.sentences import sentences
from aurora_cot.verifiers import entailment
from aurora_cot.verifiers.base import ELLIPSIS, Ask, Claim
from aurora_cot.verifiers.entailment import Reading
from aurora_cot.verifiers.evidence import Sentence, evidence_in
from aurora_cot.verifiers.facts import facts_of
from aurora_cot.verifiers.fit import Fit, chance, shipped
from aurora_cot.verifiers.lexicon import names_in, words_of
from aurora_cot.verifiers.marks import plain
from aurora_cot.verifiers.signals import Comparison, compare

SUPPORTED = 0.5
"""The least score of a supported claim."""
COPIED = 0.99
INVENTED = 0.02
"""The highest score of a claim with a figure from nowhere, however well the rest of it fits."""

_LONG_PASSAGE = 1200
_HOPELESS = 0.2
_REASONED = 8  # times the odds


@dataclass(frozen=True)
class _Finding:
    verdict: Verdict
    score: float
    quoted: Sequence[Sentence] = ()
    is_open: bool = False
    """Only the chat model can settle it."""


class LocalVerifier:
    async def verify(
        self, claims: Sequence[Claim], passages: Sequence[Passage], ask: Ask
    ) -> list[CheckedClaim]:
        return await in_thread(lambda: self.check(claims, passages))

    def check(self, claims: Sequence[Claim], passages: Sequence[Passage]) -> list[CheckedClaim]:
        """The same, blocking."""
        compared = [comparisons(claim, passages) for claim in claims]
        pairs = [pair for facts in compared for each in facts for pair in each.pairs]
        readings = iter(entailment.read(pairs))
        found = [decide(*each, readings, shipped()) for each in zip(claims, compared, strict=True)]
        return [
            _as_a_conclusion(claim, finding, list(zip(claims, found, strict=True)))
            if finding["verdict"] == "unsupported" and finding["score"] > _HOPELESS
            else finding
            for claim, finding in zip(claims, found, strict=True)
        ]


def prepare() -> None:
    """Download all that it needs."""
    entailment.ENCODER.prepare()
    embedder.ENCODER.prepare()


def comparisons(claim: Claim, passages: Sequence[Passage]) -> list[Comparison]:
    evidence = evidence_in(passages)
    return [compare(fact, claim, evidence) for fact in facts_of(claim) if evidence.sentences]


def excerpts(claims: Sequence[Claim], passages: Sequence[Passage]) -> list[Passage]:
    """The passages that bear on these claims, the closest first. Of a long one, only that part."""
    shown = [s for claim in claims for each in comparisons(claim, passages) for s in each.shown]
    found: list[Passage] = []
    for passage in {id(each.passage): each.passage for each in shown}.values():
        parts = dict.fromkeys(each.quote for each in shown if each.passage is passage)
        is_long = len(passage["text"]) > _LONG_PASSAGE
        found.append({**passage, "text": ELLIPSIS.join(parts)} if is_long else passage)
    return found or list(passages[:1])


def decide(
    claim: Claim, compared: Sequence[Comparison], readings: Iterable[Reading], fit: Fit
) -> CheckedClaim:
    """A claim is as good as its weakest fact. It takes the readings of its pairs, in order."""
    found = [_decide(claim, c, list(islice(readings, len(c.pairs))), fit) for c in compared]
    if len(found) > 1 and compared[0].fact.form == "verdict":
        found[0] = _explained(*found)
        # In "No, you are still on probation", the reason is as open as the verdict is.
        adds_nothing = compared[1].counts["rarest_unmatched"] < 0.5
        if found[0].is_open and adds_nothing and _HOPELESS / 2 < found[1].score < SUPPORTED:
            del found[1]
    if not all(equation.holds for equation in equations(claim.text)):
        found = [_Finding("contradicted", 0.0)]
    found = found or [_Finding("supported", 1.0) if claim.silence else _Finding("unsupported", 0.0)]
    weakest = min(found, key=lambda each: (each.verdict != "contradicted", each.score))
    quoted = [s for each in found if each.verdict == weakest.verdict for s in each.quoted]
    return CheckedClaim(
        text=claim.text,
        verdict=weakest.verdict,
        score=round(min(each.score for each in found), 4),
        quote=_quote(list(dict.fromkeys(quoted))) if quoted else None,
        passage=quoted[0].passage if quoted else None,
    )


def _decide(claim: Claim, compared: Comparison, readings: Sequence[Reading], fit: Fit) -> _Finding:
    form, counts, closest = compared.fact.form, compared.counts, compared.deciding[:1]
    if compared.copied:
        return _Finding("supported", COPIED, closest)
    if form == "silence":
        is_broken = _breaks_the_silence(compared, readings[0])
        return _Finding("contradicted", 0.2, closest) if is_broken else _Finding("supported", 0.9)
    signals = compared.signals(readings)
    score = chance(fit[form], signals)
    if form != "verdict":
        score = min(score, _ceiling(signals, readings[0], len(compared.shown)))
    elif not compared.fact.denied and _only_heads(compared.fact.text, closest[0]):
        score = min(score, 0.45)
    if form == "verdict" and _depends_on_the_asker(claim, readings):
        against = max(range(1, len(readings)), key=lambda n: readings[n].contradicts)
        verdict: Verdict = "supported" if compared.fact.denied else "unsupported"
        score = 0.55 if compared.fact.denied else 0.45
        return _Finding(verdict, score, [compared.shown[against - 1]], is_open=True)
    if score >= SUPPORTED:
        return _Finding("supported", score, _worth_quoting(compared, claim))
    rivalled = [a for a in compared.amounts if a.rival and a.rival_fit > max(a.fit, 0.25)]
    true_values = [each.rival for each in rivalled if each.rival]
    # The model calls a claim about something else a contradiction too.
    on_topic = counts["outside_closest"] < 0.6 or counts["likeness"] > 0.6 or bool(rivalled)
    is_misplaced = counts["name_replaced"] or any(a.rival_fit > a.fit + 0.4 for a in rivalled)
    if on_topic and (signals["contradicts"] > 0 or is_misplaced):
        return _Finding("contradicted", score, true_values[:1] or closest)
    return _Finding("unsupported", score, closest if on_topic else ())


def _worth_quoting(compared: Comparison, claim: Claim) -> list[Sentence]:
    """Less a sentence elsewhere that only happens to have one plain word of the question."""
    first, *others = [each for each in compared.deciding if each in compared.shown]
    lacking = words_of(compared.fact.text).keys() - first.words.keys()
    asked = words_of(claim.question)
    common = {term for term in asked.keys() - names_in(claim.question) if term.isalpha()}

    def adds_to_it(sentence: Sentence) -> bool:
        added = lacking & sentence.words.keys()
        return sentence.passage is first.passage or len(added) != 1 or not added <= common

    return [first, *filter(adds_to_it, others)]


def _ceiling(signals: dict[str, float], reading: Reading, sentences_read: int) -> float:
    """The most that a fact can score, however well the rest of it fits."""
    if signals["figure_absent"]:
        return INVENTED
    if signals["derived"] and reading.contradicts > 0.9:
        return 0.1  # the figure can be made of others, but not in the way claimed
    # Among several sentences, it may be a like one about something else that disagrees.
    is_refuted = signals["refuted"] > 0.7 and (sentences_read == 1 or reading.contradicts > 0.995)
    is_new = signals["name_absent"] > 0.5 and reading.entails < 0.5
    is_plain = is_new or signals["name_replaced"] or signals["displaced"] > 0.65 or is_refuted
    return 0.3 if is_plain else 1.0


def _as_a_conclusion(
    claim: Claim, finding: CheckedClaim, reply: Sequence[tuple[Claim, CheckedClaim]]
) -> CheckedClaim:
    """No passage may state a "So you cannot.", which follows from supported claims before it."""
    steps = [found for step, found in reply if step.text in claim.context and found["passage"]]
    steps = [each for each in steps if each["verdict"] == "supported"][-2:]
    facts = facts_of(claim)
    if not steps or [fact.form for fact in facts] != ["sentence"]:
        return finding
    premise = " ".join(plain(each["text"]) for each in steps)
    [(entails, _)] = entailment.entailment([(premise, facts[0].statement)])
    says_no_more = words_of(facts[0].text).keys() <= words_of(f"{premise} {claim.question}").keys()
    if entails < (0.2 if says_no_more else 0.95):
        return finding
    return {**steps[-1], "text": claim.text, "score": min(0.6, *(each["score"] for each in steps))}


def _breaks_the_silence(compared: Comparison, reading: Reading) -> bool:
    """The model calls any nearby statement a contradiction, so the very topic must be there."""
    counts = compared.counts
    if compared.fact.statement != compared.fact.text:  # a "whether", which either answer settles
        return counts["outside_closest"] == 0 and max(reading.entails, reading.contradicts) > 0.9
    on_topic = counts["outside_closest"] < 0.4 and counts["rarest_unmatched"] < 0.35
    return bool(counts["size"]) and on_topic and reading.contradicts > 0.9


def _explained(verdict: _Finding, reason: _Finding) -> _Finding:
    """A question is an awkward statement, so a yes or no gains from a reason that is supported."""
    if reason.verdict != "supported" or verdict.is_open:
        return verdict
    score = _REASONED * verdict.score / (1 + (_REASONED - 1) * verdict.score)
    return _Finding("supported", score, reason.quoted) if score >= SUPPORTED else verdict


def _only_heads(question: str, sentence: Sentence) -> bool:
    """The model reads "Pets: To be agreed" as a yes to pets."""
    asked = words_of(question).keys()
    return asked <= words_of(sentence.scope).keys() and asked.isdisjoint(words_of(sentence.text))


def _depends_on_the_asker(claim: Claim, readings: Sequence[Reading]) -> bool:
    """One sentence allows it and another forbids it, and the question says how things stand.

    No small model can tell whether the exception applies. So the "no" stands, both answers are
    left in doubt, and the chat model is asked if there is one.
    """
    has_circumstances = len(sentences(claim.question)) > 1 or bool(figures(claim.question))
    against = sorted(reading.contradicts for reading in readings[1:])
    return has_circumstances and len(against) > 1 and against[0] < 0.3 and against[-1] > 0.8


def _quote(quoted: Sequence[Sentence]) -> str:
    """Those of the first one's passage come first. Neighbours are quoted as one stretch."""
    home = quoted[0].passage
    pieces: list[str] = []
    for each in sorted(quoted, key=lambda each: (each.passage is not home, each.number)):
        run_on = [f"{piece}{gap}{each.quote}" for piece in pieces[-1:] for gap in " \n"]
        if joined := next((text for text in run_on if text in each.passage["text"]), None):
            pieces[-1] = joined
        else:
            pieces.append(each.quote)
    return ELLIPSIS.join(pieces)
