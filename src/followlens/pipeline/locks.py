"""The names of the stages' database locks, as they read in "busy with ..."."""

CORPUS = "building the corpus"
TRAINING = "training"
