"""Small functions, each written as a signature and a body."""

from payload_ir import parse

T2, T3 = "tensor<?x?xf32>", "tensor<?x?x?xf32>"
MATMUL = (
    f"(%a: {T2}, %b: {T2}, %c: {T2}) -> {T2}",
    f"%r = linalg.matmul ins(%a, %b : {T2}, {T2}) outs(%c : {T2}) -> {T2}",
)
CONVOLUTION = (
    f"(%a: {T3}, %b: {T3}, %c: {T3}) -> {T3}",
    f"""%r = linalg.conv_1d_nwc_wcf {{strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}}
        ins(%a, %b : {T3}, {T3}) outs(%c : {T3}) -> {T3}""",
)
CONSTANTS = "\n".join(f"%c{number} = arith.constant {number} : index" for number in range(5))


def module_of(signature, body, around=""):
    return parse(f"{around}\nfunc.func @f{signature} {{\n{CONSTANTS}\n{body}\n}}", allow_unregistered=True)
