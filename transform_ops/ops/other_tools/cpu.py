"""Patterns for the vector instructions of Arm and x86."""

from __future__ import annotations

from transform_ops.ops.other_tools import Patterns


class NeonContractToBfmmla(Patterns, name="transform.apply_patterns.arm_neon.vector_contract_to_bfmmla"):
    pass


class NeonContractToI8mm(Patterns, name="transform.apply_patterns.arm_neon.vector_contract_to_i8mm"):
    pass


class SveContractToBfmmla(Patterns, name="transform.apply_patterns.arm_sve.vector_contract_to_bfmmla"):
    pass


class SveContractToI8mm(Patterns, name="transform.apply_patterns.arm_sve.vector_contract_to_i8mm"):
    pass


class SinkVectorProducers(Patterns, name="transform.apply_patterns.x86vector.sink_vector_producer_ops"):
    pass


class Bf16ContractToFma(Patterns, name="transform.apply_patterns.x86vector.vector_contract_bf16_to_fma"):
    pass


class ContractToFma(Patterns, name="transform.apply_patterns.x86vector.vector_contract_to_fma"):
    pass


class ContractToDotProduct(
    Patterns, name="transform.apply_patterns.x86vector.vector_contract_to_packed_type_dot_product"
):
    pass
