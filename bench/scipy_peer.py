"""SciPy as peer and judge: one of the tasks below, with its arguments."""

import importlib
import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy import linalg, optimize, sparse
from sklearn.datasets import load_svmlight_file
from sklearn.metrics.pairwise import rbf_kernel

GAMMA = 1 / 24
COST = 100


def make(count: str, path: str) -> None:
    x = np.random.default_rng(0).standard_normal((int(count), 24)).astype("f4")
    table = np.c_[np.sin(x[:, 0]) + x[:, 1] * x[:, 2], x]
    np.savetxt(path, table, fmt="%.9g " + " ".join(f"{k}:%.9g" for k in range(1, 25)))
    np.save(path + ".npy", table.astype("f8"))


def classes(path: str) -> None:
    """200,000 rows of 100 standard normal features, on a curved boundary that takes them all."""
    x = np.random.default_rng(0).standard_normal((200_000, 100))
    y = np.sign(np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3:].sum(axis=1) / np.sqrt(97))
    np.savetxt(path, np.c_[y, x], fmt="%d " + " ".join(f"{k}:%.4f" for k in range(1, 101)))


def cholesky(path: str) -> None:
    """The time is that of factoring and solving, with the kernel matrix already made."""
    table = np.load(path + ".npy")
    y, matrix = table[:, 0], rbf_kernel(table[:, 1:], gamma=GAMMA)
    matrix[np.diag_indices(len(y))] += 1 / COST
    start = time.perf_counter()
    factor = linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)
    ones, solved = linalg.cho_solve(factor, np.c_[np.ones(len(y)), y], check_finite=False).T
    alpha = solved - ones * solved.sum() / ones.sum()
    print("seconds", time.perf_counter() - start, "objective", alpha @ y / 2)


def highs(path: str) -> None:
    x, y = load_svmlight_file(path)
    signed = sparse.diags(y) @ x
    matrix = -sparse.hstack([signed, -signed, sparse.identity(len(y)), y[:, None]])
    costs = np.r_[np.ones(matrix.shape[1] - 1), 0]
    bounds = [(0, None)] * (len(costs) - 1) + [(None, None)]
    start = time.perf_counter()
    result = optimize.linprog(costs, matrix, -np.ones(len(y)), bounds=bounds, method="highs-ipm")
    print("seconds", time.perf_counter() - start, "objective", result.fun)


def stored(model: str, name: str) -> Any:
    data = Path(model).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    first, last = json.loads(data[8:start])[name]["data_offsets"]
    return np.frombuffer(data[start + first : start + last], "f8")


def residual(path: str, model: str) -> None:
    """Of the whole system in double precision, which takes PyTorch and a GPU."""
    torch = importlib.import_module("torch")
    table = torch.tensor(np.load(path + ".npy")).cuda()
    y, x, alpha = table[:, 0], table[:, 1:], torch.tensor(stored(model, "coefficients")).cuda()
    products = [
        torch.cdist(rows, x).square_().mul_(-GAMMA).exp_() @ alpha for rows in x.split(2000)
    ]
    rest = y - torch.cat(products) - alpha / COST - stored(model, "biases")[0]
    print("residual", float(rest.norm() / y.norm()))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
