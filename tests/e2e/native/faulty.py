"""Does what an event's or a query's text says. It has a child that has left its session."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
for pid in (os.getpid(), os.getppid(), daemon.pid):
    Path(f"pids/{pid}").touch()
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)

history = []
for line in sys.stdin:
    call = json.loads(line)
    text = (call.get("event") or call.get("query") or {}).get("text")
    reply = {"id": call["id"], "prediction": {"answer": " ".join(history)}}
    if call["call"] == "ingest":
        history.append(text)
    print(f"about to {text}", file=sys.stderr, flush=True)
    match text:
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "exit":
            sys.exit(7)
        case "hang" if not os.path.exists("hung"):
            Path("hung").touch()
            time.sleep(600)
        case "garble":
            print('{"id": ')
        case "print":
            print("loading the index")
        case "print a reply":
            print('{"id": 999}')
        case "flood":
            while True:
                sys.stdout.write("x" * 65536)
        case "flood with empty lines":
            while True:
                sys.stdout.write("\n" * 65536)
        case "flood the log":
            while True:
                sys.stderr.write(f"about to {text}\n" * 4096)
        case "complain":
            reply = {"id": call["id"], "error": "no such user"}
    print(json.dumps(reply), flush=True)
