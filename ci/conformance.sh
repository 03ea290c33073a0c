#!/bin/sh
# The conformance suite under pytest, configured by the Makefile's variables.
set -euf
for target in ${TARGET:-}; do set -- "$@" "--target=$target"; done
for kernel in ${KERNEL:-}; do set -- "$@" "--kernel=$kernel"; done
[ -z "${CMSIS_NN:-}" ] || set -- "$@" "--cmsis-nn=$CMSIS_NN"
# Work is spread over processes, and BLAS threads would only fight them for the cores.
export OPENBLAS_NUM_THREADS=1
# The set-up of the other tests takes half a second, and these need none of it.
exec .venv/bin/python -m pytest tests/conformance --confcutdir=tests/conformance -q "--out=$OUT" "$@"
