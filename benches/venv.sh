# shellcheck shell=bash
# Sourced by `run` and `lint`.

# make_venv FOLDER REQUIREMENTS: install the requirements there, unless that is done already.
make_venv() {
  local folder=$1 requirements=$2
  if [[ -x $folder/bin/python ]] && cmp -s "$requirements" "$folder/installed.txt"; then
    return
  fi
  if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "error: this needs python3, version 3.11 or later" >&2
    return 1
  fi
  python3 -m venv --clear "$folder"
  "$folder/bin/python" -m pip install --quiet --disable-pip-version-check -r "$requirements" >&2
  cp "$requirements" "$folder/installed.txt"
}
