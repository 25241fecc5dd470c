"""The main job: every stage from the lake to published tables."""

import logging

from followlens.catalog.runs import Run
from followlens.pipeline.corpus import make_corpus
from followlens.pipeline.publishing import publish_run
from followlens.pipeline.training import choose_run, train_run
from followlens.settings import Settings

log = logging.getLogger(__name__)


def model_and_publish(settings: Settings, *, fresh: bool = False) -> Run:
    log.info(make_corpus(settings))
    run = train_run(settings, choose_run(settings, fresh=fresh).run_id)
    return publish_run(settings, run.run_id)
