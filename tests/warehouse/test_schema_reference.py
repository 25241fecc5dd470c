from tests.support.schema_reference import PAGE, reference


def test_the_schema_reference_is_current(database):
    advice = "Run `python -m tests.support.schema_reference`."
    assert PAGE.read_text(encoding="utf-8") == reference(database), advice
