#!/usr/bin/env bash
# Install agreeplot from $1, as an outsider would, and check it away from the sources.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"

cp -r "$root/docs/example" "$root/README.md" .
cp "$root/tests/package/installed.py" test_installed.py
"${PYTHON:-python3}" -m venv env
env/bin/python -m pip install --quiet --disable-pip-version-check --no-compile "$1" mypy pytest xlsxwriter
export MPLBACKEND=Agg PATH="$place/env/bin:$PATH"
python -I -m pytest --quiet test_installed.py

python -m pip install --quiet --disable-pip-version-check ./example
python -I -m pytest --quiet example/tests
