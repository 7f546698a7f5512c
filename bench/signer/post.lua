-- wrk's script: posts BENCH_BODY, and ends with one line of JSON. With BENCH_KEYS, every
-- BENCH_STRIDE-th request goes to the next of that many keys, whose names are the URL's and a number.
wrk.method = "POST"
wrk.body = os.getenv("BENCH_BODY")
wrk.headers["X-Vault-Token"] = os.getenv("BENCH_TOKEN")

local keys = tonumber(os.getenv("BENCH_KEYS"))
local stride = tonumber(os.getenv("BENCH_STRIDE"))
if keys > 0 then
    local sent, usual = 0, nil
    function request()
        sent = sent + 1
        if sent % stride == 0 then
            return wrk.format(nil, wrk.path .. math.floor(sent / stride) % keys)
        end
        usual = usual or wrk.format()
        return usual
    end
end

function done(summary, latency)
    local errors = summary.errors
    print(string.format('{"requests": %d, "wall_us": %d, "p99_us": %d, "failures": %d}',
        summary.requests, summary.duration, latency:percentile(99),
        errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
