# Components for the adapter tests. The first argument picks one.
require "./storm"

class Echo < Storm::Bolt
  def process(tup)
    emit [tup.component, tup.stream, tup.task, tup.is_tick, tup.values], anchor: tup
    ack tup
  end
end

class Repeat < Storm::Bolt
  def process(tup)
    emit tup.values
  end
end

class Helper < Storm::Bolt
  def cleanup(text)
    text.strip
  end
end

class Prints < Storm::Bolt
  def initialize
    puts "before run"
    STDOUT.flush
    log "early log"
  end

  def process(tup)
    puts "in process"
    system "echo", "from a subprocess"
    ack tup
  end
end

class Values < Storm::Bolt
  def process(_tup)
    values = ["before", [1]]
    emit values
    values[0] = "after"
    values[1] << values
    begin
      emit values
    rescue JSON::NestingError
      values = ["refused"]
    end
    emit values
    emit ["é😀\"\\\n", 1.5, nil, true]
  end
end

class Blocks < Storm::Bolt
  def process(_tup)
    3003.times do |n|
      emit [n]
      sleep 0.3 if n == 2999
    end
    sleep 600
  end
end

class Cleanup < Storm::Bolt
  def process(tup)
    @held = tup
    log "holding"
  end

  def cleanup
    puts "é" * 100_000
    print "total"
    emit ["last"], anchors: [@held]
    ack @held
  end
end

class BadCleanup < Storm::Bolt
  def cleanup
    raise "disk full"
  end
end

class Busy < Storm::Bolt
  def process(_tup)
    Thread.new { sleep 600 }
  end
end

class Crash < Storm::Bolt
  def process(_tup)
    emit ["sent"]
    raise "no such word"
  end
end

class Threads < Storm::Bolt
  def process(_tup)
    (0...800).each_slice(200) do |numbers|
      Thread.new do
        numbers.each do |n|
          ids = emit [n]
          emit [n, ids]
        end
      end
    end
  end
end

class Five < Storm::Spout
  def nextTuple
    @sent = (@sent || 0) + 1
    emit [@sent], id: @sent
    finish if @sent == 5
  end

  def ack(id)
    log "acked #{id}"
  end

  def fail(id)
    emit ["again"], id: id
  end
end

class Exits < Storm::Spout
  def nextTuple
    emit ["sent"]
    exit 0
  end
end

class ExitsHard < Storm::Spout
  def nextTuple
    emit ["sent"]
    exit! 0
  end
end

class Endless < Storm::Spout
  def nextTuple
    0.step do |n|
      emit [n]
      puts n if (n % 1000).zero?
    end
  end
end

class Forks < Storm::Bolt
  def process(tup)
    emit ["once"]
    Process.wait(fork {})
    ack tup
  end
end

class OwnLoop
  include Storm::Protocol

  def run
    conf, = handshake
    tup = Storm::Tuple.from_hash(read_command)
    send_msg_to_parent command: :emit, anchors: [tup.id], tuple: [conf["topology.name"]]
    log read_task_ids[0]
    send_msg_to_parent command: :ack, id: read_command["id"]
  end
end

Object.const_get(ARGV[0]).new.run
