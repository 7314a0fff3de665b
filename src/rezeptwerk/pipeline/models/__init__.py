"""Runs the model in a home: training, evaluation, promotion and prediction."""
