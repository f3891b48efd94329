; What all kernels of a process share: leaving a call that has failed, the pool of threads, and a few routines.

declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
declare i32 @pthread_key_create(ptr, ptr)
declare ptr @pthread_getspecific(i32)
declare i32 @pthread_setspecific(i32, ptr)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_mutex_init(ptr, ptr)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_unlock(ptr)
declare i32 @pthread_cond_init(ptr, ptr)
declare i32 @pthread_cond_wait(ptr, ptr)
declare i32 @pthread_cond_broadcast(ptr)
declare i32 @vasprintf(ptr, ptr, ptr)
declare void @free(ptr)
declare void @printString(ptr)

; Runs once in each process, so again after a fork, which takes no thread along.
define void @runtime.reset() {
  call i32 @pthread_key_create(ptr @guard.key, ptr null)
  call i32 @pthread_mutex_init(ptr @mutex, ptr null)
  call i32 @pthread_cond_init(ptr @posted, ptr null)
  call i32 @pthread_cond_init(ptr @finished, ptr null)
  store ptr null, ptr @job
  store i64 0, ptr @workers
  store i64 0, ptr @vacancies
  store i64 0, ptr @helping
  ret void
}

; Failures. Each thread knows its innermost guard, and only compiled code lies between that and a failure.

@guard.key = private global i32 0

; Calls function(first, second). Gives 0, or the number of the failure that ended it.
define i32 @runtime.guard(ptr %function, ptr %first, ptr %second) noinline {
  %landing = alloca [64 x i64], align 16
  %key = load i32, ptr @guard.key
  %outer = call ptr @pthread_getspecific(i32 %key)
  call i32 @pthread_setspecific(i32 %key, ptr %landing)
  %failure = call i32 @_setjmp(ptr %landing) returns_twice
  %starts = icmp eq i32 %failure, 0
  br i1 %starts, label %run, label %leave
run:
  call void %function(ptr %first, ptr %second)
  br label %leave
leave:
  call i32 @pthread_setspecific(i32 %key, ptr %outer)
  ret i32 %failure
}

define void @runtime.fail(i32 %failure) noreturn {
  %key = load i32, ptr @guard.key
  %landing = call ptr @pthread_getspecific(i32 %key)
  call void @_longjmp(ptr %landing, i32 %failure)
  unreachable
}

; Threads. The pool works on one loop at a time, whose caller takes part. Each thread claims chunks of iterations
; until none is left, so no one waits for a worker that is slow to wake.

%Job = type { ptr, ptr, i64, i64 } ; the task, its context, the number of iterations, and that of a chunk

@mutex = private global [16 x i64] zeroinitializer, align 16 ; guards all below but @claimed and @failure
@posted = private global [16 x i64] zeroinitializer, align 16
@finished = private global [16 x i64] zeroinitializer, align 16
@job = private global ptr null
@workers = private global i64 0
@vacancies = private global i64 0 ; how many more workers may join the job
@helping = private global i64 0
@claimed = private global i64 0, align 64
@failure = private global i32 0

; Calls task(context, first, end) on ranges that cover 0 to count, on up to that many threads.
define void @runtime.parallel_for(ptr %task, ptr %context, i64 %count, i64 %threads) {
entry:
  %job = alloca %Job
  %team = call i64 @llvm.smin.i64(i64 %count, i64 %threads)
  %helpers = sub i64 %team, 1
  %shares = icmp sgt i64 %team, 1
  br i1 %shares, label %ask, label %alone
ask:
  call i32 @pthread_mutex_lock(ptr @mutex)
  %current = load ptr, ptr @job
  %is.free = icmp eq ptr %current, null
  br i1 %is.free, label %post, label %busy
busy:
  call i32 @pthread_mutex_unlock(ptr @mutex)
  br label %alone
alone:
  call void %task(ptr %context, i64 0, i64 %count)
  ret void
post:
  %chunks = mul i64 %team, 16
  %share = sdiv i64 %count, %chunks
  %chunk = call i64 @llvm.smax.i64(i64 %share, i64 1)
  %with.task = insertvalue %Job poison, ptr %task, 0
  %with.context = insertvalue %Job %with.task, ptr %context, 1
  %with.count = insertvalue %Job %with.context, i64 %count, 2
  %whole = insertvalue %Job %with.count, i64 %chunk, 3
  store %Job %whole, ptr %job
  store ptr %job, ptr @job
  store i64 0, ptr @claimed
  store i32 0, ptr @failure
  store i64 %helpers, ptr @vacancies
  call void @hire(i64 %helpers)
  call i32 @pthread_mutex_unlock(ptr @mutex)
  call i32 @pthread_cond_broadcast(ptr @posted)
  call void @take_part(ptr %job)
  call i32 @pthread_mutex_lock(ptr @mutex)
  store i64 0, ptr @vacancies
  br label %join
join:
  %helping = load i64, ptr @helping
  %is.over = icmp eq i64 %helping, 0
  br i1 %is.over, label %over, label %wait
wait:
  call i32 @pthread_cond_wait(ptr @finished, ptr @mutex)
  br label %join
over:
  %failure = load i32, ptr @failure
  store ptr null, ptr @job
  call i32 @pthread_mutex_unlock(ptr @mutex)
  %has.failed = icmp ne i32 %failure, 0
  br i1 %has.failed, label %fail, label %done
fail:
  call void @runtime.fail(i32 %failure)
  unreachable
done:
  ret void
}

; Starts workers until there are enough, or the system gives no more.
define private void @hire(i64 %wanted) {
entry:
  %thread = alloca ptr
  br label %test
test:
  %workers = load i64, ptr @workers
  %lacks = icmp slt i64 %workers, %wanted
  br i1 %lacks, label %start, label %done
start:
  %error = call i32 @pthread_create(ptr %thread, ptr null, ptr @worker, ptr null)
  %started = icmp eq i32 %error, 0
  br i1 %started, label %count, label %done
count:
  %more = add i64 %workers, 1
  store i64 %more, ptr @workers
  br label %test
done:
  ret void
}

define private ptr @worker(ptr %unused) {
entry:
  call i32 @pthread_mutex_lock(ptr @mutex)
  br label %test
test:
  %vacancies = load i64, ptr @vacancies
  %is.wanted = icmp sgt i64 %vacancies, 0
  br i1 %is.wanted, label %help, label %wait
wait:
  call i32 @pthread_cond_wait(ptr @posted, ptr @mutex)
  br label %test
help:
  atomicrmw sub ptr @vacancies, i64 1 monotonic
  atomicrmw add ptr @helping, i64 1 monotonic
  %job = load ptr, ptr @job
  call i32 @pthread_mutex_unlock(ptr @mutex)
  call void @take_part(ptr %job)
  call i32 @pthread_mutex_lock(ptr @mutex)
  store i64 0, ptr @vacancies ; nothing is left to claim
  atomicrmw sub ptr @helping, i64 1 monotonic
  call i32 @pthread_cond_broadcast(ptr @finished)
  br label %test
}

; The first failure is kept for the caller of the loop.
define private void @take_part(ptr %job) {
  %failure = call i32 @runtime.guard(ptr @run_chunks, ptr %job, ptr null)
  cmpxchg ptr @failure, i32 0, i32 %failure monotonic monotonic
  ret void
}

define private void @run_chunks(ptr %address, ptr %unused) {
entry:
  %job = load %Job, ptr %address
  %task = extractvalue %Job %job, 0
  %context = extractvalue %Job %job, 1
  %count = extractvalue %Job %job, 2
  %chunk = extractvalue %Job %job, 3
  br label %claim
claim:
  %first = atomicrmw add ptr @claimed, i64 %chunk monotonic
  %failure = load atomic i32, ptr @failure monotonic, align 4
  %is.sound = icmp eq i32 %failure, 0
  %is.left = icmp slt i64 %first, %count
  %goes.on = and i1 %is.sound, %is.left
  br i1 %goes.on, label %run, label %done
run:
  %reach = add i64 %first, %chunk
  %end = call i64 @llvm.smin.i64(i64 %reach, i64 %count)
  call void %task(ptr %context, i64 %first, i64 %end)
  br label %claim
done:
  ret void
}

; printf goes where all other printing goes.
define i32 @printf(ptr %format, ...) {
entry:
  %arguments = alloca [4 x i64], align 16
  %result = alloca ptr
  call void @llvm.va_start.p0(ptr %arguments)
  %length = call i32 @vasprintf(ptr %result, ptr %format, ptr %arguments)
  call void @llvm.va_end.p0(ptr %arguments)
  %has.failed = icmp slt i32 %length, 0
  br i1 %has.failed, label %done, label %print
print:
  %text = load ptr, ptr %result
  call void @printString(ptr %text)
  call void @free(ptr %text)
  br label %done
done:
  ret i32 %length
}

; Conversions that only recent versions of libgcc have.

; Rounds to the nearest, and ties to even. A NaN stays one.
define bfloat @__truncsfbf2(float %number) {
  %bits = bitcast float %number to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %bias = add i32 %odd, 32767
  %biased = add i32 %bits, %bias
  %rounded = lshr i32 %biased, 16
  %quiet = or i32 %high, 64
  %is.nan = fcmp uno float %number, %number
  %chosen = select i1 %is.nan, i32 %quiet, i32 %rounded
  %short = trunc i32 %chosen to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}

define bfloat @__truncdfbf2(double %number) {
  %single = call float @round_to_odd(double %number)
  %result = call bfloat @__truncsfbf2(float %single)
  ret bfloat %result
}

define half @__truncdfhf2(double %number) {
  %single = call float @round_to_odd(double %number)
  %result = fptrunc float %single to half
  ret half %result
}

; Rounds towards zero and sets the last bit if anything was lost, after which a second rounding does no harm.
define private float @round_to_odd(double %number) {
  %nearest = fptrunc double %number to float
  %back = fpext float %nearest to double
  %size = call double @llvm.fabs.f64(double %number)
  %back.size = call double @llvm.fabs.f64(double %back)
  %went.up = fcmp ogt double %back.size, %size
  %is.inexact = fcmp one double %back, %number
  %bits = bitcast float %nearest to i32
  %excess = zext i1 %went.up to i32
  %sticky = zext i1 %is.inexact to i32
  %cut = sub i32 %bits, %excess
  %marked = or i32 %cut, %sticky
  %result = bitcast i32 %marked to float
  ret float %result
}
