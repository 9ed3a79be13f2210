"""The methods that the IMSR_PreTree paper builds on and compares with, compiled like ours."""

import numba

# The product's kernels cannot allocate. These have the same options otherwise.
allocating_kernel = numba.njit(nogil=True, cache=True, error_model="numpy")
