# Sourced by the scripts beside it. `environment NAME EXTRAS [PACKAGE...]` makes the virtual
# environment NAME in the checkout, once, with the pinned versions, and puts it on PATH.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

environment() {
  local venv=$root/$1 extras=$2 pins=$root/scripts/constraints.txt
  shift 2
  local wanted python=${PYTHON:-python$(cat "$root/.python-version")}
  wanted="$root $* $(cat "$pins" "$root/setup.cfg" "$root/.python-version" | cksum)"
  export PATH=$venv/bin:$PATH
  [ "$(cat "$venv/installed" 2>/dev/null)" = "$wanted" ] && return

  echo "Installing into $venv. This happens once." >&2
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 14))'; then
    echo "spacy-disfl needs Python 3.14. Name one with PYTHON=/path/to/python." >&2
    return 1
  fi
  "$python" -m venv --clear "$venv"
  local install=("$venv/bin/python" -m pip install --quiet --disable-pip-version-check -c "$pins")
  if [ "$(uname)" = Linux ]; then
    # PyPI's torch for Linux brings gigabytes of CUDA, so look for the CPU build first.
    local torch
    torch=$(grep '^torch==' "$pins")+cpu
    "${install[@]}" "$torch" >/dev/null 2>&1 ||
      "${install[@]}" "$torch" --extra-index-url https://download.pytorch.org/whl/cpu >&2 ||
      echo "Found no CPU build of torch; taking the default one." >&2
  fi
  "${install[@]}" --editable "$root$extras" "$@" >&2
  echo "$wanted" >"$venv/installed"
} </dev/null
