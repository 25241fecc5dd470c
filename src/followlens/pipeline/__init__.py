"""The stages in order. The command line and Airflow both call these."""
