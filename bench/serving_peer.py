"""A scikit-learn pipeline behind FastAPI and uvicorn, as a peer: serving_peer.py TRAIN.jsonl

It prints its URL, and serves on loopback with a worker process for each core.
"""

import json
import os
import signal
import socket
import sys

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


class Question(BaseModel):
    texts: list[str]


def make_app(path: str) -> FastAPI:
    with open(path, "rb") as lines:
        records = [json.loads(line) for line in lines]
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
    pipeline.fit([record["text"] for record in records], [record["label"] for record in records])
    # Otherwise each request copies the weights to transpose them.
    pipeline[-1].coef_ = pipeline[-1].coef_.copy(order="F")
    app = FastAPI()

    async def predict(question: Question) -> dict[str, list[dict[str, str]]]:
        return {"results": [{"label": str(label)} for label in pipeline.predict(question.texts)]}

    app.post("/predict")(predict)
    return app


def main(path: str) -> None:
    config = uvicorn.Config(make_app(path), log_level="error", access_log=False)
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024, reuse_port=True)
    address = listener.getsockname()
    # With a socket each, the kernel deals the connections out evenly.
    workers = []
    for _ in range(len(os.sched_getaffinity(0)) - 1):
        if (worker := os.fork()) == 0:
            listener.close()
            uvicorn.Server(config).run([socket.create_server(address, reuse_port=True)])
            os._exit(0)
        workers.append(worker)
    print(f"http://127.0.0.1:{address[1]}", flush=True)
    signal.signal(signal.SIGTERM, lambda *_: None)
    uvicorn.Server(config).run([listener])
    for worker in workers:
        os.kill(worker, signal.SIGTERM)
        os.waitpid(worker, 0)


if __name__ == "__main__":
    main(sys.argv[1])
