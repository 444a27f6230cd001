"""Install Catalyst 22.4 for the Python that runs this.

Its metadata is malformed, so pip 24.1 and later refuse it. An older pip is borrowed for that one
package, and the environment keeps its own.
"""

import os
import subprocess
import sys
import tempfile

PIP_INSTALL = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]

# It imports distutils, which now comes with setuptools.
subprocess.run([*PIP_INSTALL, "hydra-slayer", "setuptools", "tensorboardX"], check=True)
with tempfile.TemporaryDirectory() as old_pip:
    subprocess.run([*PIP_INSTALL, "--target", old_pip, "pip==24.0"], check=True)
    environment = os.environ | {"PYTHONPATH": old_pip}
    subprocess.run([*PIP_INSTALL, "--no-deps", "catalyst==22.4"], check=True, env=environment)
