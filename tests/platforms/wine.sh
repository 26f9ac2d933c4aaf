#!/usr/bin/env bash
# Runs windows_walk.py with Windows Python under Wine, on Debian. On Windows, run that file directly.
set -euo pipefail
if ! hash micromamba wine x86_64-w64-mingw32-ld; then
  echo "Install micromamba, and run:" >&2
  echo "apt-get install --no-install-recommends wine wine64 binutils-mingw-w64-x86-64" >&2
  exit 1
fi
checkout=$(cd "$(dirname "$0")/../.." && pwd)
python=${1:?the Python that has the pinned packages}
home=$checkout/.venv-windows
site=$home/python/Lib/site-packages

export WINEPREFIX=$home/wine WINEDEBUG=-all LANG=C.UTF-8
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe="
export WINEPATH="Z:${home//\//\\}\\python;Z:${home//\//\\}\\python\\Library\\bin"
unset PYTHONPATH PYTHONUTF8 PYTHONIOENCODING PYTHONDONTWRITEBYTECODE SOUNDALIKE_DATABASE_URL

if [ ! -d "$home/python" ]; then
  CONDA_OVERRIDE_WIN=10 micromamba create -q -y -p "$home/python" --platform win-64 -c conda-forge python=3.12
  # `lib` would hide `Lib`, and Wine 8 crashes in the WMI module, which Python can do without.
  rm -r "${home:?}/python/lib" "$home/python/DLLs/_wmi.pyd"
fi
if [ ! -d "$WINEPREFIX" ]; then
  wine winecfg -v win10
  # Wheels written in Rust take random numbers from a library that Wine 8 lacks. This one passes the call on.
  printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$home/random.def"
  x86_64-w64-mingw32-ld --dll --entry 0 "$home/random.def" \
    -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
fi

for_windows() {
  "$python" -m pip install --quiet --no-compile --upgrade --target "$site" --only-binary :all: \
    --platform win_amd64 --python-version 3.12 --no-deps "$@"
}
if [ "$checkout/requirements/core.txt" -nt "$home/installed" ]; then
  # pip judges a requirement's platform by this computer, so the pinned list stands in for its resolver.
  grep -v uvloop "$checkout/requirements/core.txt" >"$home/requirements.txt"
  for_windows --requirement "$home/requirements.txt" colorama
  touch "$home/installed"
fi
"$python" -m pip wheel --quiet --no-deps --wheel-dir "$home/dist" "$checkout"
for_windows "$home"/dist/*.whl

# Wine also shows Linux's list of media types, which Python would prefer to the registry.
echo "import mimetypes; mimetypes.knownfiles.clear()" >"$site/sitecustomize.py"

# Wine's Python needs pipes for its standard streams.
: | wine "$home/python/python.exe" "$checkout/tests/platforms/windows_walk.py" 2>&1 | cat
