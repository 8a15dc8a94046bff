# frozen_string_literal: true

# Preloaded through RUBYOPT. Gives stormhost's storm.rb to a script that requires
# "storm" or "./storm" and has no such file of its own.
module StormhostLoader
  ADAPTER = File.expand_path("../storm.rb", __dir__)

  # True if error is about the adapter itself, not about a file that it requires.
  def self.adapter_missing?(error, name)
    error.path == name && name.match?(%r{\A(/.*/|(\.\.?/)*)storm(\.rb)?\z})
  end

  private

  def require(name)
    super
  rescue LoadError => e
    raise unless StormhostLoader.adapter_missing?(e, File.path(name))

    super(ADAPTER)
  end

  # Ruby's own would take this file for the caller.
  def require_relative(name)
    location = caller_locations(1, 1).first
    require(File.expand_path(name, File.dirname(location.absolute_path || location.path)))
  end
end

Object.include(StormhostLoader)
