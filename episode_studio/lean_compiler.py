"""numba's compiler without the work that kernels do not need, which is a quarter of its time."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from typing import Any

from numba.core import errors
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types.functions import BaseFunction

# numba words an error for each overload that it tries, and sets up the terminal's colours for each.
errors.ColorShell = nullcontext  # type: ignore[attr-defined]
# For what no kernel has: `with`, closures, loops over mixed tuples and exceptions.
_IDLE_PASSES = {
    *("WithLifting", "InlineClosureLikes", "MakeFunctionToJitFunction", "InlineInlinables"),
    *("FindLiterallyCalls", "LiteralUnroll", "LiteralPropagationSubPipelinePass"),
    "RewriteDynamicRaises",
}


class LeanCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].__name__ not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        is_inner = state.flags.no_compile = state.flags.no_cpython_wrapper
        library = _InnerLibrary if is_inner else _KernelLibrary
        state.library = library(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        with _remembering_overloads():
            compiled = super().compile_extra(function)
        if is_inner:  # callers find it by its entry point, which may be any new built-in function
            compiled = compiled._replace(entry_point=object().__dir__)
            known_as = compiled.entry_point, compiled.fndesc, [compiled.library]
            compiled.target_context.insert_user_function(*known_as)
        return compiled


_FUNCTION_TYPE: Any = BaseFunction
_find_overload_once = cache(partial(BaseFunction.get_call_type, kws={}))


@contextmanager
def _remembering_overloads() -> Iterator[None]:
    """numba would try every overload of `+`, say, each time that it meets one."""

    def overload_for(function: Any, context: Any, types: Any, named: Any) -> Any:
        if named:
            return find_overload(function, context, types, named)
        return _find_overload_once(function, context, tuple(types))

    find_overload, _FUNCTION_TYPE.get_call_type = _FUNCTION_TYPE.get_call_type, overload_for
    try:
        yield
    finally:
        _FUNCTION_TYPE.get_call_type = find_overload


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        if module.name == "wrapper":  # it only unpacks the arguments, but is long
            for function in module.functions:
                if function.blocks:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """numba would also set up its passes for each of the many functions that are only named."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not (function.is_declaration or module.name == "wrapper"):
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        """Without numba's first round, which serves reference counts."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _InnerLibrary(_KernelLibrary):
    """It becomes machine code only as a part of the kernels that call it."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
