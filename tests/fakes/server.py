"""A child that speaks the protocol. Each input names the way in which to break it."""

import json
import sys
import time

print("a banner")
print(json.dumps({"protocol": int(sys.argv[1]), "version": "1.2"}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    inputs = [case["input"] for case in request["cases"]]
    readings = [{"outcome": "ok", "path": text, "port": 81} for text in inputs]
    if "die" in inputs:
        sys.exit(3)
    if "hang" in inputs:
        time.sleep(3600)
    if "chatter" in inputs:
        print('noise\n[1]\n{"other": 1}')
    if "short" in inputs:
        readings.pop()
    if "mistyped" in inputs:
        readings[0]["host"] = ["a"]
    sequence = request["seq"] - ("stale" in inputs)
    print(json.dumps({"seq": sequence, "readings": readings}), flush=True)
