#!/bin/sh
# Replaces .venv with a new one, on the Python that .python-version names: $PYTHON, or else one on
# the PATH, or else one that uv finds or downloads. If there is none, .venv stays as it is.
set -eu
version=$(cat .python-version)

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Run it to find out: a version manager's shim can exist and fail, and Debian ships ensurepip apart.
is_usable() {
    found=$("$1" -c 'import sys, ensurepip; print("%d.%d" % sys.version_info[:2])' 2>/dev/null) &&
        [ "$found" = "$version" ]
}

python_on_path() (
    IFS=:
    for name in "python$version" python3; do
        for folder in $PATH; do
            is_usable "$folder/$name" && echo "$folder/$name" && return
        done
    done
    return 1
)

python_from_uv() (
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" # beside .python-version, pyenv would refuse to run any other Python
    uv=uv
    if ! uv --version >/dev/null 2>&1; then
        echo "Python $version is not on the PATH. Fetching uv to provide it." >&2
        python3 -m venv uv >&2 && uv/bin/pip install --quiet uv >&2 || return
        uv=uv/bin/uv
    fi
    export UV_TLS_CA_STORE="${UV_TLS_CA_STORE:-system}"
    python=$($uv python find --system "$version" 2>/dev/null) && is_usable "$python" ||
        { $uv python install --no-bin "$version" >&2 &&
            python=$($uv python find --system --managed-python "$version"); } || return
    echo "$python"
)

if [ -n "${PYTHON:-}" ]; then
    python=$PYTHON
    is_usable "$python" || fail "PYTHON=$python is not Python $version with its venv module." \
        "Name one that is, or leave PYTHON unset to have one found."
else
    python=$(python_on_path || python_from_uv) || fail \
        "Deskhand needs Python $version with its venv module, and uv could not provide it." \
        "Install it (https://www.python.org/downloads/) and run make again." \
        "If it is not on the PATH, add PYTHON=/path/to/python$version."
fi

python=$("$python" -c 'import sys; print(sys._base_executable)') # it may be in the old .venv
echo "Making .venv with $python"
rm -rf .venv
"$python" -m venv .venv || {
    rm -rf .venv
    fail "Could not make .venv. Fix the error above, and run make again."
}
