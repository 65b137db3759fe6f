# shellcheck shell=bash
# Sourced by the other scripts. They run from the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages GROUP...: installs what is missing from those groups of packages.txt.
install_packages() {
    local group package missing=()
    for group in "$@"; do
        while read -r package; do
            [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
                missing+=("$package")
        done < <(sed -n "s/^$group: //p" scripts/packages.txt | tr ' ' '\n')
    done
    [ ${#missing[@]} = 0 ] && return
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# build [CMAKE_OPTION...]: builds into build/. CUDA is built for all chips, or those in $CUDAARCHS,
# whatever an earlier build chose.
build() {
    if [[ $* != *CUDA=OFF* ]] && ! command -v nvcc >/dev/null && [ ! -x /usr/local/cuda/bin/nvcc ]; then
        echo "No CUDA Toolkit was found, so this builds for the CPU only. To use an NVIDIA GPU," \
            "install it (https://developer.nvidia.com/cuda-downloads) and run this again." >&2
    fi
    # Parquet's library comes in pyarrow's wheel. Without it CMake warns, and builds the rest.
    [ -x build/python/bin/pip ] || /usr/bin/python3 -m venv build/python
    build/python/bin/pip install -q 'pyarrow>=23' >&2 || true
    cmake -S . -B build -G Ninja --log-level=WARNING -DLEXATLAS_CUDA=ON -UCMAKE_CUDA_ARCHITECTURES \
        -DPython_EXECUTABLE="$PWD/build/python/bin/python" \
        ${CUDAARCHS:+"-DCMAKE_CUDA_ARCHITECTURES=$CUDAARCHS"} "$@" >&2
    cmake --build build --parallel "$(nproc)" >&2
}
