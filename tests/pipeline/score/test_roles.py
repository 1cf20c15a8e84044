import numpy as np
import pandas as pd
import pytest

from pipeline.score.roles import role_lifts, weigh_roles

LETS, RENT = 0, 1
LANDLORD, HOUSE_LET, HOUSE_RENTED = 0, 1, 2  # roles
# Landlords and houses are of type 0, and amounts of type 1.
SIGNATURES = np.array([[[1, 0], [0, 0]], [[0, 1], [0, 0]]], bool)


def kb(houses_with_rents):
    """Landlord n lets house 100 + n. The rents are those of these houses, or of others."""
    lets = [(n, LETS, 100 + n) for n in range(20)]
    rents = [((100 if houses_with_rents else 200) + n, RENT, 300 + n) for n in range(20)]
    return pd.DataFrame(lets + rents, columns=["head", "relation", "tail"])


def test_lifts_by_hand():
    # Three roles of 20 entities share 2 × 20 ordered meetings, so each of the 9 pairs of roles expects 40 / 9.
    lifts, expected = role_lifts(kb(True), SIGNATURES), 40 / 9
    assert lifts[HOUSE_RENTED, HOUSE_LET] == pytest.approx((20 + 1) / (expected + 1))
    assert lifts[HOUSE_RENTED, LANDLORD] == lifts[LANDLORD, LANDLORD] == pytest.approx(1 / (expected + 1))
    assert lifts[HOUSE_RENTED, 3] == 1  # an amount is never a house, whatever the KB


@pytest.mark.parametrize("given", [kb(False), kb(True)[:0]])
def test_a_kb_with_one_fact_an_entity_says_nothing(given):
    assert (role_lifts(given, SIGNATURES) == 1).all()


def weighed(documents, given=False):
    rows = [(-1, LETS, -2, 0.9, given), (-1, RENT, -3, 0.6, False), (-2, RENT, -3, 0.5, False)]
    facts = pd.DataFrame(rows, columns=["head", "relation", "tail", "score", "given"])
    return weigh_roles(facts, np.array(documents), role_lifts(kb(True), SIGNATURES), weight=1).tolist()


def test_the_rent_goes_to_the_house_and_not_to_its_landlord():
    _, of_landlord, of_house = weighed([0, 0, 0])
    assert of_landlord < 0.3 < 0.5 < of_house


def test_other_documents_have_no_say_and_a_given_fact_keeps_its_score():
    assert weighed([0, 1, 2]) == pytest.approx([0.9, 0.6, 0.5])
    assert weighed([0, 0, 0], given=True)[0] == 0.9


def test_no_facts():
    facts = kb(True)[:0].assign(score=0.0, given=False)
    assert len(weigh_roles(facts, np.zeros(0, int), np.ones((4, 4)), 1)) == 0


@pytest.mark.parametrize("seed", range(5))
def test_no_company_makes_a_weak_fact_likely(seed):
    random = np.random.default_rng(seed)
    facts = pd.DataFrame(
        {name: random.integers(size, size=60) for name, size in (("head", 9), ("relation", 6), ("tail", 9))}
    )
    facts = facts.assign(score=np.where(np.arange(60) % 2, 0.95, 0.15), given=False)
    scores = weigh_roles(facts, random.integers(12, size=60), np.exp(random.uniform(-1, 5, (12, 12))), weight=1.5)
    assert scores[::2].max() < 0.4
