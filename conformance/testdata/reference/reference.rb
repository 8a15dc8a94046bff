# The reference bolt and spout for storm.rb: reference.rb bolt|spout
require "./storm"

class Bolt < Storm::Bolt
  def prepare(conf, context)
    @conf, @context, @held = conf, context, []
  end

  def process(tuple)
    action, argument = tuple.stream == "__tick" ? "tick" : tuple.values
    anchors = [tuple]
    case action
    when "tick" then emit(["tick"])
    when "hold" then return @held << tuple
    when "fail" then return fail(tuple)
    when "echo" then emit([argument], anchors: anchors)
    when "release" then emit([argument], anchors: anchors.unshift(*@held.slice!(0..)))
    when "stream" then emit([argument], stream: "other", anchors: anchors)
    when "direct" then emit([argument], stream: "direct", direct_task: argument, anchors: anchors)
    when "ids" then emit([emit([argument], anchors: anchors)], anchors: anchors)
    when "source" then emit([[tuple.component, tuple.stream, tuple.task]], anchors: anchors)
    when "conf" then emit([[@conf[argument], @context["taskid"]]], anchors: anchors)
    when "log" then logWarn(argument)
    when "error" then reportError(argument)
    when "metric" then rpcMetrics(argument, 1) if respond_to?(:rpcMetrics)
    when "print" then puts argument
    when "raise" then raise argument
    end
    anchors.each { |anchor| ack(anchor) }
  end
end

class Spout < Storm::Spout
  def open(conf, _context)
    @plan = conf["reference.plan"]
  end

  def nextTuple
    action, argument = @plan.shift
    case action
    when "emit" then emit([argument], id: argument)
    when "untracked" then emit([argument])
    when "stream" then emit([argument], stream: "other")
    when "direct" then emit([argument], stream: "direct", direct_task: argument)
    when "ids" then emit([emit([argument])])
    end
  end

  def ack(id)
    emit([id], stream: "other")
  end

  def fail(id)
    emit([id], id: id)
  end
end

{ "bolt" => Bolt, "spout" => Spout }.fetch(ARGV[0]).new.run
