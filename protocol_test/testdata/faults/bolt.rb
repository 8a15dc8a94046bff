# Passes on each word, and dies of "raise".
require './storm'

class Echo < Storm::Bolt
  def process(tup)
    raise RangeError, 'a bad word' if tup.values[0] == 'raise'

    emit(tup.values, anchors: [tup])
    ack(tup)
  end
end

Echo.new.run
