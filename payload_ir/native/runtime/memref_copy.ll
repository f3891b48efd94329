; memrefCopy of MLIR's runtime: copies between buffers of one shape and any strides.
; Each argument is { rank, descriptor }, and a descriptor is { allocated, aligned, offset, sizes..., strides... }.

define linkonce_odr void @memrefCopy(i64 %size, ptr %source, ptr %target) {
  %rank = load i64, ptr %source
  %from = call { ptr, ptr, ptr } @unpack(ptr %source, i64 %size)
  %to = call { ptr, ptr, ptr } @unpack(ptr %target, i64 %size)
  %from.start = extractvalue { ptr, ptr, ptr } %from, 0
  %sizes = extractvalue { ptr, ptr, ptr } %from, 1
  %from.strides = extractvalue { ptr, ptr, ptr } %from, 2
  %to.start = extractvalue { ptr, ptr, ptr } %to, 0
  %to.strides = extractvalue { ptr, ptr, ptr } %to, 2
  call void @copy(i64 %size, i64 %rank, ptr %sizes, ptr %from.start, ptr %from.strides, ptr %to.start, ptr %to.strides)
  ret void
}

; The first element, the sizes and the strides.
define private { ptr, ptr, ptr } @unpack(ptr %unranked, i64 %size) {
  %pair = load { i64, ptr }, ptr %unranked
  %rank = extractvalue { i64, ptr } %pair, 0
  %descriptor = extractvalue { i64, ptr } %pair, 1
  %head = load { ptr, ptr, i64 }, ptr %descriptor
  %aligned = extractvalue { ptr, ptr, i64 } %head, 1
  %offset = extractvalue { ptr, ptr, i64 } %head, 2
  %start = call ptr @element(ptr %aligned, i64 %offset, i64 %size)
  %sizes = getelementptr i64, ptr %descriptor, i64 3
  %strides = getelementptr i64, ptr %sizes, i64 %rank
  %one = insertvalue { ptr, ptr, ptr } poison, ptr %start, 0
  %two = insertvalue { ptr, ptr, ptr } %one, ptr %sizes, 1
  %all = insertvalue { ptr, ptr, ptr } %two, ptr %strides, 2
  ret { ptr, ptr, ptr } %all
}

define private ptr @element(ptr %base, i64 %position, i64 %size) {
  %bytes = mul i64 %position, %size
  %address = getelementptr i8, ptr %base, i64 %bytes
  ret ptr %address
}

; Recurses over the dimensions, down to one element or to a row without gaps.
define private void @copy(i64 %size, i64 %rank, ptr %sizes, ptr %from, ptr %from.strides, ptr %to, ptr %to.strides) {
entry:
  %is.element = icmp eq i64 %rank, 0
  br i1 %is.element, label %move, label %dimension
dimension:
  %count = load i64, ptr %sizes
  %from.stride = load i64, ptr %from.strides
  %to.stride = load i64, ptr %to.strides
  %inner = sub i64 %rank, 1
  %is.last = icmp eq i64 %inner, 0
  %from.dense = icmp eq i64 %from.stride, 1
  %to.dense = icmp eq i64 %to.stride, 1
  %dense = and i1 %from.dense, %to.dense
  %is.row = and i1 %is.last, %dense
  br i1 %is.row, label %move, label %loop
move:
  %elements = phi i64 [ 1, %entry ], [ %count, %dimension ]
  %bytes = mul i64 %elements, %size
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  ret void
loop:
  %at = phi i64 [ 0, %dimension ], [ %next, %slice ]
  %more = icmp slt i64 %at, %count
  br i1 %more, label %slice, label %done
slice:
  %from.at = mul i64 %at, %from.stride
  %to.at = mul i64 %at, %to.stride
  %from.slice = call ptr @element(ptr %from, i64 %from.at, i64 %size)
  %to.slice = call ptr @element(ptr %to, i64 %to.at, i64 %size)
  %sizes.rest = getelementptr i64, ptr %sizes, i64 1
  %from.rest = getelementptr i64, ptr %from.strides, i64 1
  %to.rest = getelementptr i64, ptr %to.strides, i64 1
  call void @copy(i64 %size, i64 %inner, ptr %sizes.rest, ptr %from.slice, ptr %from.rest, ptr %to.slice, ptr %to.rest)
  %next = add i64 %at, 1
  br label %loop
done:
  ret void
}
