"""Rezeptwerk's DAGs, for the DAG folder of any Airflow that has Rezeptwerk installed."""

from rezeptwerk.dags.build import build_dag
from rezeptwerk.dags.crawl import crawl_dag
from rezeptwerk.dags.train import train_dag

__all__ = ["build_dag", "crawl_dag", "train_dag"]
