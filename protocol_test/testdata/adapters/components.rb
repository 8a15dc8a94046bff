# Components that use only Apache's API. The first argument picks one.
require "./storm"

class Whose < Storm::Bolt
  def process(tup)
    emit [Storm::Spout.method_defined?(:finish) ? "ours" : "apache"], anchor: tup
    ack tup
  end
end

class Split < Storm::Bolt
  def process(tup)
    tup.values[0].split.each { |word| emit [word], anchor: tup }
    ack tup
  end
end

class Repeat < Storm::Bolt
  def process(tup)
    emit tup.values, anchors: [tup]
    ack tup
  end
end

class Ask < Storm::Bolt
  def process(tup)
    emit [emit(tup.values, anchor: tup).sort], stream: "other", anchor: tup
    ack tup
  end
end

class Direct < Storm::Bolt
  def process(tup)
    emit tup.values, direct_task: 4, stream: "direct", anchor: tup
    ack tup
  end
end

class Refuse < Storm::Bolt
  def process(tup)
    tup.values[0] == "no" ? fail(tup) : ack(tup)
  end
end

class Pair < Storm::Bolt
  def process(tup)
    return @first = tup unless @first

    emit [@first.values[0] + tup.values[0]], anchors: [@first, tup]
    [@first, tup].each { |input| ack input }
    @first = nil
  end
end

class Tick < Storm::Bolt
  def process(tup)
    return @held = tup unless tup.stream == "__tick"
    return unless @held

    emit tup.values, anchor: @held
    ack @held
    @held = nil
  end
end

class Describe < Storm::Bolt
  def prepare(conf, context)
    @known = [conf["greeting"], context["componentid"]]
  end

  def process(tup)
    logWarn "described"
    emit [[*@known, tup.component, tup.stream, tup.task]], anchor: tup
    ack tup
  end
end

class Replay < Storm::Spout
  def open(_conf, _context)
    @waiting = [[0, "a"], %w[one bad], [2, "c"]]
    @open = 3
  end

  def nextTuple
    exit 0 if @open.zero?
    id, word = @waiting.shift
    emit [emit([word], id: id).sort], stream: "other" if word
  end

  def ack(id)
    @open -= 1
    emit [["acked", id]], stream: "other"
  end

  def fail(id)
    emit ["again"], id: id
  end
end

class Consumer < Storm::Spout
  def nextTuple
    3000.times { |n| emit [n], id: n }
    sleep 600
  end
end

class Lines < Storm::Spout
  def open(_conf, _context)
    @sent = @acked = 0
  end

  def nextTuple
    emit ["é rb"], id: @sent += 1 if @sent < 800
  end

  def ack(_id)
    File.write("#{ENV['RESULTS']}/rb", "") if (@acked += 1) == 800
  end
end

Object.const_get(ARGV[0]).new.run
