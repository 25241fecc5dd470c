import numpy as np
import pytest

from followlens.models.folding_in import fold_in


def test_posts_get_their_two_main_topics_and_an_empty_one_none():
    phi = np.eye(3) + 1e-6
    terms = np.array([2, 2, 2, 0, 1], np.int32)
    topics, shares = fold_in(np.array([0, 4, 4, 5]), terms, phi, 0.1)
    assert topics[0].tolist() == [2, 0] and topics[1].tolist() == [-1, -1] and topics[2, 0] == 1
    assert shares == pytest.approx(np.array([[0.75, 0.25], [0, 0], [1, 0]]), abs=1e-4)


def test_an_ambiguous_word_takes_its_neighbours_topic():
    phi = np.array([[0.5, 0.5], [0.5, 1e-6], [1e-6, 0.5]])
    topics, shares = fold_in(np.array([0, 2, 4]), np.array([0, 1, 0, 2], np.int32), phi, 0.1)
    assert topics[:, 0].tolist() == [0, 1] and (shares[:, 0] > 0.9).all()
