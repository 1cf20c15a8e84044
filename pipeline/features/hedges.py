"""Whether a sentence only plans, supposes, asks or rumours what the path between two mentions says."""

import re
from itertools import pairwise

import numpy as np

from pipeline.compiled import compiled
from pipeline.data.tokens import Tokens
from pipeline.features.paths import MAX_DEPTH, collapse, find_path


def _forms(*verbs: str) -> set[str]:
    """Each regular verb in all its forms, and some that do not exist."""
    stems = {stem for verb in verbs for stem in (verb, verb.removesuffix("e"), verb + verb[-1], verb[:-1] + "i")}
    return {*verbs, *(f"{verb}s" for verb in verbs), *(stem + end for stem in stems for end in ("es", "ed", "ing"))}


_MODALS = {"may", "might", "could", "should", "shall", "will", "'ll", "’ll", "ought"}
_CONDITIONS = {"if", "unless", "whether"}
_ADVERBS = {"allegedly", "reportedly", "supposedly", "purportedly", "possibly", "perhaps", "maybe", "almost", "nearly"}
# Words whose complement need not be so: "plans to", "is rumoured to", "a myth that".
_WISHES = _forms(
    "plan", "intend", "hope", "want", "wish", "aim", "try", "attempt", "seek", "offer", "propose", "expect"
)
_WISHES |= _forms("promise", "threaten", "prepare", "consider", "pretend", "schedule", "urge", "ask", "bid", "fear")
_WISHES |= {"sought", "likely", "unlikely", "due", "poised", "intention", "proposal", "talks"}
_GUESSES = _forms(
    "suppose", "imagine", "assume", "allege", "rumour", "rumor", "speculate", "suspect", "doubt", "wonder"
)
_GUESSES |= {"myth", "allegation", "allegations", "speculation", "unclear", "uncertain", "possible"}
_CLIMB = 4  # clauses


def is_hedged_statement(statement: str) -> bool:
    """Whether a statement is itself about a plan or a guess, as "{head} plans to hire {tail}." is."""
    words = re.findall(r"[\w'’]+", statement.lower())
    governs_clause = (word for word, after in pairwise(words) if after in ("to", "that"))
    modal = {*words} & {*_MODALS, "would", *_CONDITIONS, *_ADVERBS}
    return bool(modal or {*governs_clause} & {*_WISHES, *_GUESSES} or {*words} & _forms("consider", "propose"))


def hedged_words(tokens: Tokens) -> np.ndarray:
    """Which tokens head something that their sentence does not assert."""
    lower, dep, head = tokens.lower, tokens.dep, tokens.head

    def governs(dependants: np.ndarray) -> np.ndarray:
        return np.bincount(head[dependants], minlength=len(tokens)) > 0

    auxiliary = dep.isin({"aux", "auxpass"})
    conditional = governs(lower.isin(_CONDITIONS) & dep.isin({"mark"}))
    # "Would" alone also tells what came later: "she would run the firm for years".
    unreal = governs(lower.isin({"would"}) & auxiliary) & (
        governs(lower.isin({"have"}) & auxiliary) | governs(conditional)
    )
    hedged = conditional | unreal | governs(lower.isin(_MODALS) & auxiliary)
    hedged |= governs(lower.isin(_ADVERBS) & dep.isin({"advmod"})) & tokens.tag.map(lambda tag: tag.startswith("V"))

    # The parser is poor at questions, so all of one counts. But "A hired B, but who knows?" asserts the hiring.
    bounds, question_word = tokens.sentence_bounds, tokens.tag.isin({"WP", "WRB", "WDT"})
    asks_later = np.bincount(tokens.sentence, dep.isin({"conj"}) & governs(question_word), len(bounds) - 1) > 0
    is_question = lower.isin({"?"})[bounds[1:] - 1] & (~asks_later | question_word[bounds[:-1]])

    complement = dep.isin({"xcomp", "ccomp"}) | (dep.isin({"acl", "relcl"}) & governs(lower.isin({"to", "that"})))
    opens_doubt = lower.isin(_WISHES | _GUESSES)
    opens_doubt |= governs(opens_doubt & dep.isin({"attr", "acomp"}))  # "it is a myth that"
    hedged |= complement & opens_doubt[head]
    shares_subject = dep.isin({"xcomp"}) | (dep.isin({"conj"}) & ~governs(auxiliary | dep.isin({"nsubj", "nsubjpass"})))
    for _ in range(_CLIMB):
        hedged |= shares_subject & hedged[head] & ~tokens.tag.isin({"VBD", "VBZ", "VBP"})
    return hedged | is_question[tokens.sentence]


@compiled()
def describe_paths(
    head: np.ndarray, flags: np.ndarray, mention: np.ndarray, hedged: np.ndarray, source: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each source and target token: the steps between them, and whether a word on the way is hedged."""
    steps, found = np.full(len(source), 2 * MAX_DEPTH, np.int16), np.zeros(len(source), np.bool_)
    nodes, edges = np.empty(2 * MAX_DEPTH, np.int32), np.empty(2 * MAX_DEPTH, np.int32)
    for pair in range(len(source)):
        count, top = find_path(head, source[pair], target[pair], nodes)
        if count:
            count, top = collapse(flags, mention, nodes, count, top, edges)
            steps[pair] = count - 1
            for place in range(count):
                found[pair] |= hedged[nodes[place]]
    return steps, found
