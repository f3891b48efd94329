"""Functions, calls and returns in the llvm dialect. `llvm_common.calling` says how values are passed."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import dlti, func, llvm
from payload_ir.ir.attributes import TRUE, UNIT, TypeAttr
from payload_ir.ir.graph import Operation, Value, types_of
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import AnyMemRefType
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import attribute_dictionaries
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, LLVMBuilder, LLVMOptions, convert_to_llvm
from payload_ir.transforms.conversion.llvm_common.calling import CallingConvention

_EMIT_C_INTERFACE, _C_PREFIX = "llvm.emit_c_interface", "_mlir_ciface_"
_BARE_POINTERS = "llvm.bareptr"


@define_pass("convert-func-to-llvm")
def convert_func_to_llvm(
    rewriter: Rewriter, root: Operation, *, index_bitwidth: int = 0, use_bare_ptr_memref_call_conv: bool = False
) -> None:
    """Rewrites functions, calls and returns into the llvm dialect.

    func.func @f(%m: memref<?xf32>)    ->    llvm.func @f(%allocated, %aligned, %offset, %size, %stride)
    """
    options = LLVMOptions(
        index_bitwidth or dlti.stated_index_bitwidth(root), bare_pointers=use_bare_ptr_memref_call_conv
    )
    convert_to_llvm(rewriter, root, TO_LLVM.of_dialects("func"), options)


@define_pass("llvm-request-c-wrappers", anchor="func.func")
def request_c_wrappers(rewriter: Rewriter, function: Operation) -> None:
    """Marks a function to get a twin, `_mlir_ciface_NAME`, that takes each memref as the address of its descriptor."""
    rewriter.set_attribute(function, _EMIT_C_INTERFACE, UNIT)


def _convention(builder: LLVMBuilder, function: Operation | None) -> CallingConvention:
    is_marked = function is not None and _BARE_POINTERS in function.attributes
    return CallingConvention(builder, bare=builder.types.options.bare_pointers or is_marked)


@TO_LLVM.of(func.Func)
def _function(op: func.Func, builder: LLVMBuilder) -> bool:
    convention, inputs, results = _convention(builder, op), op.function_type.inputs, op.function_type.results
    kept = op.discardable_attributes
    is_variadic, linkage = kept.pop("func.varargs", None) is TRUE, kept.pop("llvm.linkage", llvm.Linkage("external"))
    if not isinstance(linkage, llvm.Linkage):
        raise op.error("expected 'llvm.linkage' to be an #llvm.linkage")
    parameters: list[Type] = []
    annotations: list[dict[str, Attribute]] = []
    for position, type in enumerate(inputs):
        parameters += (types := convention.argument_types(type))
        annotations += [_converted(builder, op.argument_attributes(position)) if len(types) == 1 else {}] * len(types)
    new = llvm.Func(
        sym_name=op.sym_name,
        sym_visibility=op.sym_visibility,
        function_type=llvm.FunctionType(convention.result_type(results), tuple(parameters), is_variadic),
        linkage=linkage.value,
        arg_attrs=attribute_dictionaries(annotations),
        res_attrs=op.res_attrs if len(results) == 1 else None,
        memory_effects=llvm.MemoryEffects.none() if kept.pop("llvm.readnone", None) else None,
        no_inline=op.no_inline,
        attributes=kept,
    )
    builder.rewriter.move_blocks(op.body, builder.insert(new).body)
    for block in new.body.blocks:
        if block.is_entry:
            builder.convert_signature(block, convention.argument_types, convention.pack)
        elif not block.is_targeted:  # no branch will convert it
            builder.convert_signature(block)
    if _EMIT_C_INTERFACE in kept and not convention.bare:
        if is_variadic:
            raise op.error("is variadic, and so can have no C interface")
        _add_c_interface(builder, op, new)
    return builder.replace(new)


def _converted(builder: LLVMBuilder, attributes: dict[str, Attribute]) -> dict[str, Attribute]:
    """Converts the types that attributes such as `llvm.byval` name."""
    return {
        key: TypeAttr(builder.converted_type(attr.value))
        if key.startswith("llvm.") and isinstance(attr, TypeAttr)
        else attr
        for key, attr in attributes.items()
    }


def _add_c_interface(builder: LLVMBuilder, old: func.Func, function: llvm.Func) -> None:
    """The twin takes descriptors by address, and writes a struct that it would return to its first argument.

    It calls the function. Where that is only declared, the twin is declared instead, and the function calls it.
    """
    inputs, result = old.function_type.inputs, function.function_type.result
    by_address = isinstance(result, llvm.StructType)
    parameters = [llvm.PTR if isinstance(type, AnyMemRefType) else builder.converted_type(type) for type in inputs]
    twin = llvm.Func(
        sym_name=_C_PREFIX + old.sym_name,
        sym_visibility=old.sym_visibility,
        function_type=llvm.FunctionType(llvm.VOID if by_address else result, (*[llvm.PTR] * by_address, *parameters)),
        arg_attrs=attribute_dictionaries([{}] * by_address + [*map(old.argument_attributes, range(len(inputs)))]),
        attributes=function.discardable_attributes,
    )
    builder.insert(twin)
    rewriter, convention = builder.rewriter, CallingConvention(builder, bare=False)
    caller = function if function.is_declaration else twin
    if caller is function:
        rewriter.update(function, linkage="private")
    builder.move_to(body := rewriter.add_block(caller.body, caller.function_type.inputs))
    if caller is twin:
        values = _call_from_c(convention, function, inputs, body.arguments[by_address:])
        if by_address:
            builder.store(values[0], body.arguments[0])
            values = ()
    else:
        values = _call_into_c(convention, twin, inputs, body.arguments, result if by_address else None)
    builder.insert(llvm.Return.create(values))


def _call_from_c(
    convention: CallingConvention, function: llvm.Func, types: Sequence[Type], arguments: Sequence[Value]
) -> Sequence[Value]:
    builder, passed = convention.builder, list[Value]()
    for type, argument in zip(types, arguments, strict=True):
        value = builder.load(argument, builder.converted_type(type)) if isinstance(type, AnyMemRefType) else argument
        passed += convention.unpack(type, value)
    return builder.insert(llvm.Call.of(function, passed)).results


def _call_into_c(
    convention: CallingConvention,
    twin: llvm.Func,
    types: Sequence[Type],
    arguments: Sequence[Value],
    struct: Type | None,
) -> Sequence[Value]:
    builder, remaining = convention.builder, iter(arguments)
    passed = [builder.value(llvm.Alloca(count=builder.index(1), element=struct))] if struct else []
    for type in types:
        value = convention.pack(type, [next(remaining) for _ in convention.argument_types(type)])
        passed.append(builder.spill(value) if isinstance(type, AnyMemRefType) else value)
    call = builder.insert(llvm.Call.of(twin, passed))
    return [builder.load(passed[0], struct)] if struct else call.results


@TO_LLVM.of(func.Call, func.CallIndirect)
def _call(op: func.Call | func.CallIndirect, builder: LLVMBuilder) -> bool:
    name = op.callee_reference
    callee = None if name is None else builder.find_symbol(name)
    convention, results = _convention(builder, callee), types_of(op.results)
    passed = [part for operand in op.operands for part in convention.unpack(operand.type, builder.converted(operand))]
    call = llvm.Call(
        callee=name,
        arguments=passed,
        variadic_type=_variadic_type(callee, convention.result_type(results), passed),
        attributes=op.discardable_attributes,
        result_types=[convention.result_type(results)] if results else [],
    )
    builder.insert(call)
    return builder.replace(convention.receive(results, call.results[0]) if results else call)


def _variadic_type(callee: Operation | None, result: Type, passed: Sequence[Value]) -> llvm.FunctionType | None:
    """A `func.call` passes only the declared arguments."""
    if isinstance(callee, llvm.Func):
        return callee.function_type if callee.function_type.is_variadic else None
    is_variadic = callee is not None and callee.attributes.get("func.varargs") is TRUE
    return llvm.FunctionType(result, types_of(passed), True) if is_variadic else None


@TO_LLVM.of(func.Return)
def _return(op: func.Return, builder: LLVMBuilder) -> bool:
    if not isinstance(op.parent, llvm.Func):
        return builder.no_match("its function is not converted")
    return builder.replace(llvm.Return(value=_convention(builder, op.parent).send(op.values) if op.values else None))


@TO_LLVM.of(func.Constant)
def _address(op: func.Constant, builder: LLVMBuilder) -> bool:
    return builder.replace(llvm.AddressOf(global_name=op.value, result_types=[llvm.PTR]))
