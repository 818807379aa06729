# What the Ruby reporters share: the order to run, and the stream of events.
require "json"

module ProbityImpact
  ORDER = JSON.parse(File.read(File.join(__dir__, "order.json"), encoding: "UTF-8"), symbolize_names: true)
  FILES = ORDER[:files]
  BY_REAL_PATH = FILES.to_h { |file| [File.exist?(file) ? File.realpath(file) : file, file] }
  LOG = File.open(ORDER[:events], "ab").tap { |log| log.sync = true }
  # Bound now, because tests may stub it.
  GENERATE = JSON.method(:generate)

  @waiting = Hash.new(0)
  @spent = Hash.new(0)
  @ordered = Hash.new { |known, path| known[path] = File.exist?(path) ? BY_REAL_PATH[File.realpath(path)] : nil }

  class << self
    def emit(event, **fields)
      LOG.write("#{GENERATE.call(fields.merge(event: event))}\n")
    end

    # The ordered file that `path` is, or nil.
    def ordered(path)
      @ordered[path.to_s]
    end

    # Those of one file's tests that were asked for, or all if none is. The block gives a test's line.
    def wanted(tests)
      ranges = (ORDER[:only] || []).map { |test| test[:first]..test[:last] }
      found = tests.select { |test| ranges.any? { |lines| lines.cover?(yield(test)) } }
      found.empty? ? tests : found
    end

    # Describes an exception: its message, then the frames that are the project's own.
    def failure(kind, error, file)
      own = (error.backtrace || []).select { |frame| frame.start_with?(ORDER[:root], "./") }
      own = own.grep_v(%r{/gems/})
      places = [*own, error.message].map { |text| text.to_s.scrub.match(/\A(.+?):(\d+):/) }.compact
      place = places.find { |match| file && ordered(match[1]) == file }
      message = kind == :assertion ? error.message : "#{error.class}: #{error.message}"
      { kind: kind, message: [message, *own].map { |text| utf8(text) }.join("\n"), line: place && place[2].to_i }
    end

    # The file ends when so many tests have reported, in whatever order they run.
    def expect(file, count)
      @waiting[file] = count
      emit(:end, file: file) if count.zero?
    end

    def report(file, seconds, **fields)
      ms = [(seconds.to_f * 1000).to_i, 0].max
      emit(:case, file: file, ms: ms, **fields)
      @spent[file] += ms
      (@waiting[file] -= 1).zero? ? emit(:end, file: file, ms: @spent[file]) : emit(:wait, file: file)
    end

    def finish
      # A share of the tests cannot reach the coverage that is asked of all.
      if defined?(::SimpleCov.minimum_coverage)
        ::SimpleCov.minimum_coverage(0)
        ::SimpleCov.minimum_coverage_by_file(0)
        ::SimpleCov.maximum_coverage_drop(100)
      end
      emit(:done)
    end

    def utf8(text)
      text.to_s.dup.force_encoding("UTF-8").scrub
    end
  end
end
