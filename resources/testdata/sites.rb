# Calls emit in many ways. "used" must get task ids, and "dropped" must not wait.
require "./storm"

USED = ["used"].freeze
DROPPED = ["dropped"].freeze
EITHER = ["either"].freeze

# Its each keeps what the block returns.
class Collector
  def initialize(results)
    @results = results
  end

  def each
    @results << yield(USED)
  end
end

class Sites < Storm::Bolt
  alias out emit

  def process(tup)
    return emit(DROPPED) if tup.is_tick

    [true, false].each { |flag| dropped(flag) }
    results = used
    raise "got #{results}" unless results.uniq == [[7, 8]]

    ack tup
    emit DROPPED
  end

  def dropped(flag)
    emit DROPPED
    self.emit(DROPPED, stream: "a")
    flag ? emit(DROPPED) : emit(DROPPED)
    [DROPPED].each { |row| emit row }
    [DROPPED].each do |row|
      emit(row) if flag
    end
    [DROPPED].each_with_index { |row, _| emit row }
    { a: DROPPED }.each { |_, row| emit row }
    2.times { emit DROPPED }
    wrapper DROPPED
    emit_bolt DROPPED, need_task_ids: false
    nil
  end

  def wrapper(row)
    emit row
  end

  def used
    results = [emit(USED), wrapper(USED), send(:emit, USED), emit_bolt(USED)]
    results << ([1] + emit(USED)).drop(1)
    results.concat([USED].map { |row| emit row })
    results.concat([USED].map.each { |row| emit row })
    results.concat([USED].each_with_index.map { |row, _| emit row })
    Enumerator.new { |y| results << y.yield(USED) }.each { |row| emit row }
    Collector.new(results).each { |row| emit row }
    emit EITHER; results << emit(USED)
    emit EITHER; results << send(:emit, USED)
    emit EITHER; results << out(USED)
    emit EITHER; results.concat([USED].map(&method(:emit)))
    results << -> { emit USED }.call
    results << Thread.new { emit USED }.value
    results << Fiber.new { emit USED }.resume
    results << eval("emit USED")
    results << begin
      raise "x"
    rescue RuntimeError
      emit USED
    end
  end
end

Sites.new.run
