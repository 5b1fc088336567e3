"""Runs a module of urlrift under the interpreter of the user's project, which has no urlrift.

That module may import only the standard library and others like it. The project's packages are
then the only ones on the path.
"""

import importlib.util
import os
import runpy
import sys

if __name__ == "__main__":
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [one for one in sys.path if os.path.realpath(one) != here]
    spec = importlib.util.spec_from_file_location(
        "urlrift", os.path.join(os.path.dirname(here), "__init__.py")
    )
    assert spec and spec.loader
    sys.modules["urlrift"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["urlrift"])
    runpy.run_module(sys.argv.pop(1), run_name="__main__")
