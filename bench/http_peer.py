"""Serve a graphfold GIN or GCN with PyTorch Geometric behind Python's own HTTP server; print its URL.

There is a process for each core, each with one PyTorch thread. It answers the same requests as graphfold.
"""

import json
import os
import signal
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch
from served_models import Predict, load


def serve(predict: Predict) -> None:
    one_at_a_time = threading.Lock()  # faster than threads that fight for the interpreter

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with one_at_a_time, torch.inference_mode():
                data = predict({tensor["name"]: tensor["data"] for tensor in request["inputs"]})
            body = json.dumps({"outputs": [{"data": data}]}).encode()
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    ThreadingHTTPServer.request_queue_size = 128
    server, children = ThreadingHTTPServer(("127.0.0.1", 0), Handler), []
    for _ in range(len(os.sched_getaffinity(0)) - 1):
        if (child := os.fork()) == 0:
            server.serve_forever()
        children.append(child)

    def stop(*_: object) -> None:
        for child in children:
            os.kill(child, signal.SIGKILL)
        os._exit(0)

    signal.signal(signal.SIGTERM, stop)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


def main() -> None:
    torch.set_num_threads(1)
    serve(load(*sys.argv[1:]))


if __name__ == "__main__":
    main()
