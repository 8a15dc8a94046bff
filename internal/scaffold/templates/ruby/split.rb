# frozen_string_literal: true

require "./storm"

# A bolt that splits a line into lower-case words.
class Split < Storm::Bolt
  def process(tup)
    tup.values[0].downcase.split.each do |word|
      emit([word], anchor: tup)
    end
    ack(tup)
  end
end

Split.new.run
