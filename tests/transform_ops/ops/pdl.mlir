// RUN: transform-opt %s --transform-interpreter --verify-diagnostics --allow-unregistered-dialect

!op = !transform.any_op

func.func @f(%x: i32, %y: f32) {
  %pair:2 = "test.pair"() : () -> (i32, f32)
  // expected-remark @below {{takes the second}}
  "test.use"(%pair#1) : (f32) -> ()
  "test.use"(%pair#0) : (i32) -> ()
  // expected-remark @below {{takes both}}
  "test.use"(%pair#0, %pair#1) : (i32, f32) -> ()
  // expected-remark @below {{tagged, and from i32 to i32}}
  %a = "test.tag"(%x, %y, %y) {tag = 1} : (i32, f32, f32) -> i32
  %b = "test.tag"(%x) {tag = 2} : (i32) -> i32
  %c = "test.tag"(%y) {tag = 1} : (f32) -> i32
  %d = "test.tag"(%x) {tag = 1} : (i32) -> f32
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    transform.with_pdl_patterns %root : !op {
    ^bb0(%scope: !op):
      pdl.pattern @second : benefit(1) {
        %types = pdl.types
        %pair = pdl.operation "test.pair" -> (%types : !pdl.range<type>)
        %second = pdl.result 1 of %pair
        %use = pdl.operation "test.use"(%second : !pdl.value)
        pdl.rewrite %use with "transform.dialect"
      }
      pdl.pattern @both : benefit(1) {
        %types = pdl.types : [i32, f32]
        %pair = pdl.operation "test.pair" -> (%types : !pdl.range<type>)
        %both = pdl.results of %pair
        %use = pdl.operation "test.use"(%both : !pdl.range<value>)
        pdl.rewrite %use with "transform.dialect"
      }
      pdl.pattern @tagged : benefit(1) {
        %i32 = pdl.type : i32
        %first = pdl.operand : %i32
        %rest = pdl.operands
        %one = pdl.attribute = 1
        %tag = pdl.operation (%first, %rest : !pdl.value, !pdl.range<value>) {"tag" = %one} -> (%i32 : !pdl.type)
        pdl.rewrite %tag with "transform.dialect"
      }
      transform.sequence %scope : !op failures(propagate) {
      ^bb0(%all: !op):
        %second = transform.pdl_match @second in %all : (!op) -> !op
        transform.debug.emit_remark_at %second, "takes the second" : !op
        %both = transform.pdl_match @both in %all : (!op) -> !op
        transform.debug.emit_remark_at %both, "takes both" : !op
        %tagged = transform.pdl_match @tagged in %all : (!op) -> !op
        transform.debug.emit_remark_at %tagged, "tagged, and from i32 to i32" : !op
      }
    }
    transform.yield
  }
}
