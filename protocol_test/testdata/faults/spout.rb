# Emits one word, and exits.
require './storm'

class Once < Storm::Spout
  def nextTuple
    emit(['only'])
    exit 0
  end
end

Once.new.run
