"""What the model's DAG decides, without Airflow."""

from followlens.catalog.runs import current_run
from followlens.pipeline.corpus import make_corpus
from followlens.pipeline.ingest import import_paths
from followlens.pipeline.publishing import roll_back
from followlens.pipeline.scheduled import deliver_run, requested_run
from followlens.pipeline.training import train_run
from followlens.warehouse.answers import Answers
from tests.airflow import network


def test_trials_and_quiet_nights_leave_analysts_where_they_are(settings, database, tmp_path):
    nightly = settings.model_copy(update={"topics": 4, "sweeps": 2})

    def night(fresh=False, publish=False, **changes):
        make_corpus(nightly)
        if run := requested_run(nightly, changes, fresh=fresh, publish=publish):
            deliver_run(nightly, train_run(nightly, run.run_id).run_id, publish_trial=publish)
        return run and (run.run_id, run.is_trial, run.warm_start), current_run(database).run_id

    network.write_files(tmp_path / "files")
    import_paths(settings, [tmp_path / "files"])
    assert night(topics=4, seed=None) == ((1, False, None), 1)
    assert night() == (None, 1)
    assert night(topics=3, fresh=True) == ((2, True, None), 1)
    assert len(Answers(database, 2).topics().rows) == 3
    assert night(topics=3, publish=True) == ((2, True, None), 2)
    assert night() == (None, 2)

    (tmp_path / "more.csv").write_text("follower_id,followee_id\nann,bo\n")
    import_paths(settings, [tmp_path / "more.csv"])
    assert night() == ((3, False, 1), 3)
    roll_back(nightly, 1)
    assert night() == (None, 1)
    assert night(fresh=True) == ((4, False, None), 4)
