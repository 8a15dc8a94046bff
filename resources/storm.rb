# frozen_string_literal: true

# Write Apache Storm spouts and bolts in Ruby 3.1 or later.
#
# A drop-in for Apache's storm.rb that runs on stormhost and, copied beside a
# script, on Apache Storm. It adds batching, thread safety, a +cleanup+ hook,
# +finish+ and Tuple#is_tick, and sends +puts+ to the log.

require "json"

module Storm
  # The host has closed a pipe.
  class HostGone < EOFError; end

  # Frames to the host. Any thread may call +put+.
  module Writer
    FLUSH_SECONDS = 0.002 # how long a frame waits for company
    BUFFER_BYTES = 1 << 16

    @buffer = +""
    @armed = true # while true, a flush is still to come; the pid's is the first
    @greeted = @closing = @at_once = false
    @lock = Mutex.new
    @alarm = Queue.new
    @pipe = @timer = @own_formats = nil
    @json = JSON::State.new(ascii_only: true, allow_nan: true, max_nesting: 1010)

    class << self
      attr_reader :timer
      attr_accessor :closing

      def encode(value)
        @own_formats ? value.to_json : @json.generate(value)
      rescue StandardError
        @json.depth = 0
        raise
      end

      def put(frame)
        @buffer << frame
        if @buffer.bytesize > BUFFER_BYTES then flush
        elsif !@armed then arm
        end
        nil
      end

      def message(msg)
        put("#{encode(msg)}\nend\n")
      end

      # Sends the pid ahead of any earlier frame, of which Storm would die.
      def greet(msg)
        return message(msg) if @greeted

        @buffer.prepend("#{encode(msg)}\nend\n")
        @own_formats = defined?(::ActiveSupport::JSON) # its to_json must be asked
        @greeted = true
        @armed = false
        flush
      end

      # Writes the buffer. Blocking here holds a fast spout back.
      def flush
        return unless @greeted

        @lock.synchronize do
          next if @buffer.empty?

          claim_stdout
          Thread.handle_interrupt(Object => :never) do
            frames = @buffer
            @buffer = +""
            @pipe.write(frames)
            frames.clear
          end
        end
      rescue Errno::EPIPE
        raise HostGone, "the host no longer reads stdout" unless @closing
      rescue ThreadError # a signal handler may not lock, so it leaves the work to a thread
        Thread.new { flush }.join unless @lock.owned?
      end

      # Writes the buffer now, and each later frame at once.
      def stop_batching
        return if @pipe && @owner != Process.pid

        @greeted = @closing = @at_once = true
        @armed = false
        flush
      end

      # Leaves the buffer to the parent.
      def after_fork
        @buffer.clear
        @owner = Process.pid
        stop_batching
      end

      # Moves the frames to a private descriptor, and points descriptor 1 at stderr.
      def claim_stdout
        return if @pipe

        @pipe = IO.for_fd(1, "wb", autoclose: false).dup
        @pipe.sync = true
        @owner = Process.pid
        ENV["STORM_ADAPTER_PID"] = @owner.to_s
        STDOUT.reopen(STDERR)
        STDOUT.sync = true
        Object.include(Exits)
        [Kernel, Process].each { |owner| owner.singleton_class.prepend(Exits) }
        Process.singleton_class.prepend(Forks)
      end

      # Tells a component from a test, a terminal or a component's own subprocess.
      def started_by_host?
        !ENV.key?("STORM_ADAPTER_PID") && $stdout.equal?(STDOUT) && STDIN.stat.pipe? && STDOUT.stat.pipe?
      rescue IOError, SystemCallError
        false
      end

      private

      def arm
        return flush if @at_once

        @armed = true
        @timer ||= Thread.new { run_timer }
        @alarm << true
      end

      def run_timer
        while @alarm.pop
          sleep FLUSH_SECONDS
          @armed = false
          flush
        end
      rescue HostGone
        @at_once = true # so that the next emit hears of it
        @armed = false
      end
    end

    # exit! skips at_exit, and would lose the buffer.
    module Exits
      def exit!(*)
        Writer.stop_batching
        super
      end
    end

    module Forks
      def _fork
        super.tap { |pid| Writer.after_fork if pid.zero? }
      end
    end
  end

  # Frames from the host. A thread that needs one reads for all, unless another does.
  module Reader
    SEPARATOR = "\nend\n"
    INBOX = []
    REPLIES = [] # task ids that no emit waits for

    @askers = [] # where each reply still to come goes
    @ask_lock = Mutex.new
    @partial = String.new
    @reading = false
    @lock = Mutex.new
    @received = ConditionVariable.new

    class << self
      # Sends an emit whose task ids are to go to queue.
      def ask(frame, queue)
        @ask_lock.synchronize do
          @askers << queue
          Writer.put(frame)
        end
      end

      # Returns the next frame of either queue. It flushes before it blocks.
      def take(queue, other = queue)
        until (frame = queue.shift || other.shift)
          Writer.flush
          read_or_wait { queue.empty? && other.empty? }
        end
        frame
      end

      private

      def read_or_wait
        my_turn = false
        @lock.synchronize do
          @received.wait(@lock) while @reading && yield
          @reading = my_turn = true if yield
        end
        receive if my_turn
      ensure
        if my_turn
          @lock.synchronize do
            @reading = false
            @received.broadcast
          end
        end
      end

      def receive
        chunk = read_chunk
        @partial << chunk
        fresh = [@partial.bytesize - chunk.bytesize - 4, 0].max
        found = @partial.unpack1("@#{fresh}a*").rindex(SEPARATOR) or return
        text = @partial.byteslice(0, fresh + found)
        @partial = @partial.byteslice((fresh + found + SEPARATOR.size)..)
        json = (+"[#{text.gsub(SEPARATOR, ',')}]").force_encoding(Encoding::UTF_8)
        deliver(JSON.parse(json, allow_nan: true, max_nesting: false))
      end

      def read_chunk
        STDIN.readpartial(1 << 13) # tuples that wait long reach the old generation of the heap
      rescue EOFError
        raise HostGone, "end of file reached"
      end

      def deliver(frames)
        return INBOX.concat(frames) if frames.none?(Array)

        frames.each { |frame| (frame.is_a?(Array) ? @askers.shift || REPLIES : INBOX) << frame }
      end
    end
  end

  # Is the result of emit used? Waiting for task ids costs a round trip, so emit
  # skips it where the callers' bytecode drops the result. It may first be returned
  # from methods, or to one of Ruby's own loops. What is not understood is a use.
  module CallSites
    LOOPS = %w[each each_with_index each_index each_pair each_key each_value each_char each_line
               each_slice each_cons reverse_each times upto downto step loop scan split foreach]
            .to_h { |name| [name, true] }.freeze
    INDIRECT = %i[send __send__ call yield].freeze # these leave no frame of their own
    LOADED_AT = Time.now

    @files = Hash.new { |files, path| files[path] = analyse(path) }.compare_by_identity

    class << self
      # True if the caller of the emit that calls this has no use for its result.
      def discarded?
        verdict = follow(caller_locations(2, 3))
        verdict.nil? ? follow(caller_locations(2, 12)) : verdict
      end

      private

      # Follows a returned value up the stack. Returns nil if that is too short.
      def follow(stack)
        callee = "emit"
        depth = 0
        while (frame = stack[depth])
          path = frame.path
          calls = @files[path][frame.lineno] or return path == __FILE__ # a hook's result
          fate, label = calls[callee]
          return false unless label == frame.base_label
          return true if fate == :dropped
          return native_loop?(stack, depth + 1, label) if fate == :looped
          return false unless fate == :returned

          callee = label
          depth += 1
        end
      end

      # True if only Ruby's own loops stand between a block and its owner. A frame
      # of C code has the place of its caller.
      def native_loop?(stack, depth, owner)
        while (outer = stack[depth + 1])
          frame = stack[depth]
          return false unless LOOPS[frame.base_label]
          return false unless (frame.lineno == outer.lineno && frame.path == outer.path) ||
                              frame.path.start_with?("<internal:")
          return true if outer.base_label == owner

          depth += 1
        end
      end

      # Returns {line => {callee => [fate of its result, name of the method around it]}}.
      def analyse(path)
        @files.clear if @files.size > 4096
        return {} if path == __FILE__ || File.mtime(path) > LOADED_AT

        lines = {}
        scan(compile(path), nil, nil, lines)
        lines.reject { |_, calls| INDIRECT.any? { |name| calls.key?(name.to_s) } }
      rescue StandardError, ScriptError
        {}
      end

      def compile(path)
        verbose = $VERBOSE
        $VERBOSE = nil # its warnings have been given once
        RubyVM::InstructionSequence.compile_file(path).to_a
      ensure
        $VERBOSE = verbose
      end

      def scan(iseq, owner, passed_to, lines)
        type, handlers, body = iseq.values_at(9, 12, 13)
        owner = type == :top ? "<main>" : iseq[5] if %i[top method class].include?(type)
        last = type == :method ? :returned : (:looped if type == :block && LOOPS[passed_to] && !LOOPS[owner])
        line = nil
        body.each_with_index do |op, index|
          line = op if op.is_a?(Integer)
          next unless op.is_a?(Array)

          callee = callee_of(op)
          record(lines[line] ||= {}, callee, [fate_at(body, index + 1, last), owner]) if callee
          op.each { |operand| scan(operand, owner, callee, lines) if iseq?(operand) }
        end
        handlers.each { |handler| scan(handler[1], owner, nil, lines) if iseq?(handler[1]) }
      end

      def callee_of(instruction)
        return "call" if %i[invokesuper invokeblock].include?(instruction[0])

        data = instruction[1]
        data[:mid].to_s if data.is_a?(Hash) && data[:mid]
      end

      def record(calls, callee, fate)
        calls[callee] = calls.fetch(callee, fate) == fate ? fate : [:used, nil]
      end

      def fate_at(body, index, last)
        body.size.times do
          op = body[index]
          index += 1
          next unless op.is_a?(Array)

          case op[0]
          when :pop then return :dropped
          when :leave then return last
          when :jump then index = body.index(op[1])
          when :nop then next
          else break
          end
        end
        :used
      end

      def iseq?(operand)
        operand.is_a?(Array) && operand[0] == "YARVInstructionSequence/SimpleDataFormat"
      end
    end
  end

  # Builds the frames of emits and acks.
  module Emits
    NO_ARGS = {}.freeze
    NO_IDS = [].freeze

    @count = 0
    @last_anchor = [nil, "null", '"anchors":[null],'] # an id, its JSON and its field

    class << self
      attr_reader :count

      # Emits in the given mode. Returns the task ids if they are wanted.
      def deliver(mode, tup, args, wanted)
        values = Writer.encode(tup)
        link = mode == "bolt" ? anchors(args[:anchors] || args[:anchor]) : message_id(mode, args[:id])
        stream = args[:stream]
        link = "\"stream\":#{Writer.encode(stream)},#{link}" if stream
        if (task = args[:direct_task])
          Writer.put("{\"command\":\"emit\",\"task\":#{Writer.encode(task)},#{link}\"tuple\":#{values}}\nend\n")
        elsif wanted
          Reader.ask("{\"command\":\"emit\",#{link}\"tuple\":#{values}}\nend\n", reply = [])
          Reader.take(reply)
        else
          Writer.put("{\"command\":\"emit\",\"need_task_ids\":false,#{link}\"tuple\":#{values}}\nend\n")
          NO_IDS
        end
      end

      def ack(id)
        last = @last_anchor
        Writer.put("{\"command\":\"ack\",\"id\":#{last[0].equal?(id) ? last[1] : Writer.encode(id)}}\nend\n")
      end

      private

      def anchors(anchors)
        return '"anchors":[],' unless anchors

        anchors = anchors[0] if anchors.is_a?(Array) && anchors.size == 1
        return "\"anchors\":#{Writer.encode(anchors.map(&:id))}," if anchors.is_a?(Enumerable)

        id = anchors.id
        last = @last_anchor
        return last[2] if last[0].equal?(id)

        json = Writer.encode(id)
        (@last_anchor = [id, json, "\"anchors\":[#{json}],"])[2]
      end

      def message_id(mode, id)
        raise "emit needs a running spout or bolt: call its run first" unless mode == "spout"

        @count += 1
        id ? "\"id\":#{id.is_a?(Integer) ? id : Writer.encode(id)}," : ""
      end
    end
  end

  # The calls that spouts and bolts make.
  module Protocol
    class << self
      attr_accessor :mode, :pending_taskids, :pending_commands
    end
    self.pending_taskids = []
    self.pending_commands = []

    # Emits a tuple, and returns the ids of the tasks that receive it, or nil if it is
    # direct. Options: :stream, :direct_task, :anchor or :anchors (bolts), :id (spouts).
    # It waits for the host only if the caller may use the result; with
    # need_task_ids: false it never does, and does not look at its caller.
    def emit(tup, args = Emits::NO_ARGS)
      wanted = args[:need_task_ids] != false && !(__callee__ == :emit && CallSites.discarded?)
      Emits.deliver(Protocol.mode, tup, args, wanted)
    end

    def emit_bolt(tup, args = Emits::NO_ARGS)
      Emits.deliver("bolt", tup, args, args[:need_task_ids] != false)
    end

    def emit_spout(tup, args = Emits::NO_ARGS)
      Emits.deliver("spout", tup, args, args[:need_task_ids] != false)
    end

    def ack(tup)
      Emits.ack(tup.id)
    end

    def fail(tup)
      Writer.message(command: "fail", id: tup.id)
    end

    def sync
      Writer.put("{\"command\":\"sync\"}\nend\n")
      Writer.flush
    end

    # Reports an error. It neither fails a tuple nor stops the component.
    def reportError(msg)
      Writer.message(command: "error", msg: Session.text(msg))
    end

    # Writes to the host's log. Levels run from 0, trace, to 4, error.
    def log(msg, level = 2)
      Writer.message(command: "log", msg: Session.text(msg), level: level)
    end

    %i[logTrace logDebug logInfo logWarn logError].each_with_index do |name, level|
      define_method(name) { |msg| log(msg, level) }
    end

    # Updates a metric.
    def rpcMetrics(name, params)
      Writer.message(command: "metrics", name: name, params: params)
    end

    # Sends any frame. The task ids of an emit are left for read_task_ids.
    def send_msg_to_parent(msg)
      keys = msg.transform_keys(&:to_s)
      return Writer.greet(msg) if keys["pid"]
      return Writer.message(msg) if keys["command"].to_s != "emit" || keys["task"] || keys["need_task_ids"] == false

      Reader.ask("#{Writer.encode(msg)}\nend\n", Reader::REPLIES)
    end

    def read_message
      Reader.take(Reader::REPLIES, Reader::INBOX)
    end

    def read_task_ids
      Reader.take(Protocol.pending_taskids, Reader::REPLIES)
    end

    def read_command
      Reader.take(Protocol.pending_commands, Reader::INBOX)
    end

    def send_pid(heartbeat_dir)
      Session.send_pid(heartbeat_dir)
    end

    # Does the handshake for a script with its own loop, and returns [conf, context].
    def handshake
      setup = read_message
      send_pid(setup["pidDir"])
      setup.values_at("conf", "context")
    end
  end

  # A bolt's input.
  class Tuple
    attr_accessor :id, :component, :stream, :task, :values

    def initialize(id, component, stream, task, values)
      @id = id
      @component = component
      @stream = stream
      @task = task
      @values = values
    end

    def self.from_hash(hash)
      Tuple.new(hash["id"], hash["comp"], hash["stream"], hash["task"], hash["tuple"])
    end

    def is_heartbeat
      @task == -1 && @stream == "__heartbeat"
    end

    def is_tick
      @task == -1 && @stream == "__tick"
    end
    alias is_tick_tuple is_tick
  end

  # A bolt. It anchors and acks by hand.
  class Bolt
    include Protocol

    def prepare(conf, context); end

    def process(tuple); end

    # Called once, at an orderly end; what it prints is a result.
    def cleanup; end

    # Serves the host until it is done.
    def run
      Session.run(self, "bolt") { |conf, context| prepare(conf, context) }
    end
  end

  # A source of tuples.
  class Spout
    include Protocol

    def open(conf, context); end

    def activate; end

    def deactivate; end

    def nextTuple; end

    def ack(id); end

    def fail(id); end

    # Called once, at an orderly end; what it prints is a result.
    def cleanup; end

    # Ends the input: nextTuple is not called again, but ack and fail are.
    def finish
      Session.finish
    end

    # Serves the host until it is done.
    def run
      Session.run(self, "spout") { |conf, context| self.open(conf, context) }
    end
  end

  # One component's life, from the handshake to its cleanup.
  module Session
    NEXT_SECONDS = 0.01 # how long one `next` command goes on calling nextTuple
    SYNC = "{\"command\":\"sync\"}\nend\n"

    @extended = @finished = false
    @hook = @sigterm = nil

    class << self
      def run(component, mode, &prepare)
        Protocol.mode = mode
        Writer.claim_stdout
        setup = Reader.take(Reader::INBOX)
        @extended = setup.key?("stormhost")
        close if serve(component, setup, &prepare)
      end

      def send_pid(directory, extra = {})
        File.write(File.join(directory, Process.pid.to_s), "")
        Writer.greet({ pid: Process.pid }.merge(extra))
      end

      def finish
        Writer.message(command: "finish") if @extended && !@finished
        @finished = true
        nil
      end

      def text(msg)
        msg.to_s.dup.force_encoding(Encoding::UTF_8).scrub
      end

      private

      # Returns true at an orderly end. As in Apache's file, an exception is raised
      # again only if it comes from the preparation.
      def serve(component, setup)
        begin
          hook = cleanup_hook(component)
          send_pid(setup["pidDir"], @extended ? { stormhost: { cleanup: !hook.nil? } } : {})
          yield setup["conf"], setup["context"]
          prepared = true
          @hook = hook
          Protocol.mode == "bolt" ? serve_bolt(component) : serve_spout(component)
        rescue HostGone
          nil
        end
        hold_sigterm
        true
      rescue SystemExit => e
        close if @hook && e.success? && Protocol.mode == "spout"
        raise
      rescue Exception => e
        terminate if e.is_a?(SignalException) && e.signo == Signal.list["TERM"]
        report(e)
        prepared ? false : raise
      end

      def serve_bolt(bolt)
        while true
          msg = Protocol.pending_commands.shift || Reader::INBOX.shift || Reader.take(Reader::INBOX)
          values = msg["tuple"] or return # the only other frame is `cleanup`
          task = msg["task"]
          if task == -1 && msg["stream"] == "__heartbeat"
            answer_heartbeat
          else
            bolt.__send__(:process, Tuple.new(msg["id"], msg["comp"], msg["stream"], task, values))
          end
        end
      end

      def answer_heartbeat
        idle = @extended && (Thread.list - [Thread.current, Writer.timer]).empty?
        Writer.put(idle ? "{\"command\":\"sync\",\"idle\":true}\nend\n" : SYNC)
        Writer.flush
      end

      def serve_spout(spout)
        while true
          msg = Reader.take(Protocol.pending_commands, Reader::INBOX)
          case (command = msg["command"])
          when "next" then next_tuples(spout, msg["count"] || 1)
          when "ack" then (msg["ids"] || [msg["id"]]).each { |id| spout.__send__(:ack, id) }
          when "fail" then (msg["ids"] || [msg["id"]]).each { |id| spout.__send__(:fail, id) }
          when "activate", "deactivate" then spout.__send__(command)
          when "cleanup" then return
          end
          Writer.put(SYNC)
        end
      end

      def next_tuples(spout, count)
        before = Emits.count
        goal = before + count
        deadline = Process.clock_gettime(Process::CLOCK_MONOTONIC) + NEXT_SECONDS
        until @finished
          spout.__send__(:nextTuple)
          after = Emits.count
          return if after == before || after >= goal || Process.clock_gettime(Process::CLOCK_MONOTONIC) > deadline

          before = after
        end
      end

      # Returns the user's cleanup, unless it needs arguments: then it is a helper.
      def cleanup_hook(component)
        hook = Kernel.instance_method(:method).bind_call(component, :cleanup)
        hook if hook.arity.between?(-1, 0) && ![Bolt, Spout].include?(hook.owner)
      end

      def report(error)
        trace = ["Exception in #{Protocol.mode}: #{text(error.message)} (#{error.class})", *error.backtrace]
        Writer.closing = true
        Writer.message(command: "error", msg: trace.map { |line| text(line) }.join("\n\tfrom "))
        Writer.flush
      end

      def terminate
        close
        exit
      end

      def close
        Writer.closing = true
        hold_sigterm
        forward_output { @hook.call } if @hook
        Writer.message(command: "closed") if @extended
        Writer.flush
      rescue StandardError, ScriptError, SystemStackError => e
        report(e)
        exit 1
      ensure
        trap("TERM", @sigterm)
      end

      # SIGTERM often comes with EOF, and must not interrupt the cleanup hook.
      def hold_sigterm
        return if @sigterm

        @sigterm = trap("TERM") {}
        trap("TERM", @sigterm) unless @sigterm == "DEFAULT"
      end

      # Passes what the block writes to descriptor 1 to +output+.
      def forward_output
        source, sink = IO.pipe
        last = Random.urandom(16) # EOF will not do: a subprocess may keep the pipe open
        forwarder = Thread.new { forward(source, last) }
        STDOUT.reopen(sink)
        yield
      ensure
        STDOUT.reopen(STDERR)
        sink.write(last)
        sink.close
        forwarder.join
      end

      def forward(source, last)
        held = "".b
        loop do # a read empties the pipe, so it never splits `last`
          data, found, = (held + source.readpartial(1 << 20)).partition(last)
          held = (found.empty? && data.slice!(/[\xC0-\xFF][\x80-\xBF]{0,2}\z/n)) || "".b # may be half a character
          output(data) unless data.empty?
          return unless found.empty?
        end
      end

      def output(data)
        @extended ? Writer.message(command: "output", msg: text(data)) : STDERR.write(data)
      rescue Errno::EPIPE
        nil # Storm closes stderr as it sends SIGTERM, and the cleanup must go on
      end
    end
  end

  private_constant :Writer, :Reader, :CallSites, :Emits, :Session

  at_exit { Writer.stop_batching }
  Writer.claim_stdout if Writer.started_by_host?
end
