# An MCP server over stdio. It logs what it is sent, and answers each call with the file `result`, if there is one.
echo $$ >>pids
echo "starting up" >&2
reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
while IFS= read -r line; do
    printf '%s\n' "$line" >>received
    id=${line#*\"id\":}
    id=${id%%,*}
    case $line in
    *'"method":"initialize"'*)
        if [ -e modern ]; then
            reply '"error":{"code":-32601,"message":"Method not found"}'
        else
            reply '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"t","version":"1"}}'
        fi ;;
    *'"method":"server/discover"'*)
        reply '"result":{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private"}' ;;
    *'"name":"crash"'*) echo "out of luck" >&2; exit 1 ;;
    *'"method":"tools/call"'*) [ -e result ] && { printf '{"jsonrpc":"2.0","id":%s,' "$id"; cat result; echo '}'; } ;;
    esac
done
# Like many real servers, it outlives its stdin.
sleep 600
