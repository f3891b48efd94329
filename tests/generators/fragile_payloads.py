"""Payloads that are valid only as they stand: sums that overflow in any other order, and tables with gaps."""

from math import prod

from tests.generators.payloads import Payload, dims, tensor_type
from tests.generators.varied_payloads import VARIED_KINDS, VariedPayload


class FragilePayload(VariedPayload):
    def __init__(self, random):
        super().__init__(random, [*VARIED_KINDS, *[FragilePayload.seesaw, FragilePayload.strided_lookup] * 12])

    def seesaw(self, source):
        """An `nsw` sum whose terms are huge and alternate in sign, so that two of one sign must not meet."""
        every, (kept, dropped) = self.every(source), self.reduced(source)
        spans = [prod(source.shape[later] for later in dropped if later > dim) for dim in dropped]
        position = " + ".join(f"d{dim} * {span}" for dim, span in zip(dropped, spans, strict=True))
        parity = f"affine_map<({', '.join(dims(dropped))}) -> (({position}) mod 2)>"
        seven, up, down = (self.emit(f"arith.constant {n} : i32").name for n in (7, 1_200_000_000, -1_200_000_000))
        body = [f"%i{dim} = linalg.index {dim} : index" for dim in dropped]
        body += [
            f"%parity = affine.apply {parity}({', '.join(f'%i{dim}' for dim in dropped)})",
            "%odd = arith.index_cast %parity : index to i1",
            f"%huge = arith.select %odd, {down}, {up} : i32",
            f"%small = arith.andi %in0, {seven} : i32",
            "%term = arith.addi %huge, %small : i32",
            "%new0 = arith.addi %old0, %term overflow<nsw> : i32",
        ]
        init = Payload.argument(self, [source.shape[dim] for dim in kept])
        return self.unless_scalar(
            self.with_body([source], [init], [every, dims(kept)], len(every), body, dropped), source
        )

    def strided_lookup(self, source):
        offsets, strides = ([self.random.randint(low, 2) for _ in source.shape] for low in (0, 1))
        whole = self.argument([at + size * step for at, size, step in zip(offsets, source.shape, strides, strict=True)])
        text, type = (
            f"tensor.extract_slice {whole.name}{offsets} {list(source.shape)} {strides}",
            tensor_type(source.shape),
        )
        return self.lookup(source, self.emit(f"{text} : {whole.type} to {type}", source.shape, type))
