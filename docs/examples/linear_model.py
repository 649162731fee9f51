"""Fit a heuristic to train.npz by least squares, and predict the boards of test.npz.

The model gives each tile a price in each cell. So does the Manhattan distance, with other prices.
"""

import numpy as np


def features(boards):
    """Which tile is in which cell."""
    return np.eye(boards.shape[1])[boards].reshape(len(boards), -1)


train, test = np.load("train.npz"), np.load("test.npz")
prices, *_ = np.linalg.lstsq(features(train["board"]), train["optimal_cost"])
prediction = features(test["board"]) @ prices
np.savez("predictions.npz", board=test["board"], prediction=prediction)
print(f"mean error: {np.abs(prediction - test['optimal_cost']).mean():.2f} moves")
