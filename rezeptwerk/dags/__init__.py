"""Airflow DAGs. Point Airflow's DAG folder here."""
