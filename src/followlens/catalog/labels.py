"""The names that people give to topics."""

import unicodedata

from followlens.catalog.database import Database
from followlens.errors import FollowlensError
from followlens.models.labels import choose_labels

MAX_NAME_LENGTH = 100


def name_topic(database: Database, topic_id: int, name: str) -> str:
    """Names it in every run, past and to come. Returns the name as stored."""
    name = " ".join(name.split())
    has_controls = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name)
    if not 0 < len(name) <= MAX_NAME_LENGTH or has_controls or name.isdecimal():
        raise FollowlensError(
            f"A topic's name has 1 to {MAX_NAME_LENGTH} printable characters. "
            "It cannot be a number, which would be taken for an id."
        )
    # A run that is being loaded has already read the names.
    with database.lock("publishing", wait=True):
        for other, label in _other_labels(database, topic_id):
            if label.casefold() == name.casefold():
                raise FollowlensError(f"Topic {other} is called '{label}'. Choose another name.")
        _store(database, topic_id, name, has_name=True)
    return name


def unname_topic(database: Database, topic_id: int) -> str:
    """Returns the automatic label that it has instead."""
    with database.lock("publishing", wait=True):
        words = database.query(
            "SELECT term FROM published.signatures JOIN catalog.current_run USING (run_id)"
            " WHERE topic_id = %s AND term IS NOT NULL ORDER BY weight DESC, term",
            [topic_id],
        )
        taken = [label for _, label in _other_labels(database, topic_id)]
        (label,) = choose_labels([[row.term for row in words]], [None], taken)
        _store(database, topic_id, label, has_name=False)
    return label


def _other_labels(database: Database, topic_id: int) -> list[tuple[int, str]]:
    return database.query(
        "SELECT topic_id, label FROM analytics.topics WHERE topic_id <> %s", [topic_id]
    )


def _store(database: Database, topic_id: int, label: str, *, has_name: bool) -> None:
    database.execute(
        "UPDATE catalog.topic_names SET label = %s, has_name = %s WHERE topic_id = %s",
        [label, has_name, topic_id],
    )
