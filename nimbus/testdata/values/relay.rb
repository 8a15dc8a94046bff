# frozen_string_literal: true

require "./storm"

# Passes on the list, the map and the float.
class Relay < Storm::Bolt
  def process(tuple)
    emit(tuple.values.first(3), anchor: tuple)
    ack(tuple)
  end
end

Relay.new.run
