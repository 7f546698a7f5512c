# A Selvage trust file. Exchange it out of band, and compare the hash that
# `selvage trust show` prints.
version: 1
channel: mychannel
genesis: "347728dc6effebfca2c7740e1f67980e56ec55897661b5f401b2419242559026"
registry: selvage-registry
rollup_deadline_blocks: 10000

# What must be sealed. A rule may also have to_block, msp_ids, algorithms and exempt.
rules:
  - chaincode: asset
    from_block: 5

# Whose keys count. To replace a root, give it a to_block and add the new one.
roots:
  - msp_id: Org1MSP
    from_block: 0
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehACt2CDuM0EUu2VpHV+Zpt0f02U5sR9Gc7Lz8
      Ww6jtvWY5YnfKvlItn5MPH+dbqAXUkbHFwcJ75ORD/5JtpakHZKgzds2YhwwOB4O
      uex9op7v0xqf+e9gPGEtDM+Q+u3tBwRcjwOC0JeDRgCLqSsCE23FsqMku07IDazu
      OhYgMEbifwstaBBlcYgY2F6Xot94HJo4327t75oDQ2k7D027PlraE52uj8M9wMD5
      BvjxnQbxxJqKkgBaJSGQRYqf1UFyl/C1LxxLODeC73uYGEtUG5w80Qv14htN9Eyx
      L2YFVWMpQs2HvYZIu8nHvR6BovP6LmfA9jvj36CKbNlWExmLDyxZB3aPzQxXpQ48
      y/ezr5w59kZ9bTkXOlprFpaSJDk+c79sPzUmQBXV9WfiPS7N8EC7LCo/blYrAF/i
      5zztPvV5jYpFY/8KhA2DkcuO4doQps5a6XjtvE0tynioAWNculhDEptGwFBgWAxu
      kTnD4uwwYpigj5yTWSQbms3s9VUJGDYWNMd9pF791nfoZlhoO73bs5u9VhBzYIzb
      YMWMfwyJyxqca4wy5S9R3R1wuEdUtl73IjNsOb9NN+SdLj7wVktcNOxRZT48W3/E
      PFeO6vYw1m7GQWGho2Ow+Z/i+yfzEx78ocxnrycQArH40vCD12qTCECdqfs8yOel
      wRNvU0phUCdf7NOibvul/WREded56BSS8fTNp3Yy+nfXEB61N7ZZqB7MsHxiRFBU
      dOKMcUeZTHkY7XFri4eMNyWzDJoZY1B1B4HroAlOQR8V7vI6QZXSWpVlRzvHAKnJ
      Jlw2WWebGymXp9qrdxDrOQK3C1CKKkm0jmZk4acPiqwZzSgWjLkvYl+rnwif6B+W
      HrDRr9w3TBc30vMwMROh5qO17/vjjf4CHvGl2xO9HLw/5QqOYzyoIiM7jPbS/OMz
      HqPyU4VgO4HpFk80NpXE5hRc0oyEbS/7WsmC1XZohCnN1K8HY2RppKqDmfEVMMqV
      QWGFlGIFASY+CyO1CdKL9+Pq+Hp0oFJB6Mjq8TqBeXh+Ts+FP2U/5J1VQfqPPV7C
      TwpIlKklA9G2A+ucEXnIg/iZqj+xv79e0tASoQfulzwQmfnl95pdCvuR5Yxte/so
      W4KgAvoMQpS/EIoorBVJeNK6JqenOMy4F1VPcuuulwUe0kZ7bfjc9aSBx+QoaCRx
      pJMHoKMzELHnpP8i5g4jd1F0SS4z5ptdUmFaw8M4N5FV0WSY+4xuKdBi3AwqaO7a
      L6vB1FIZ8NwQ0dVDWk9yOVol6WKetBRr7iLfuhmqwQAcSlzuXd1kIz01o6KGSs7B
      zBCdo2YTf5I6uH6MrK05/2yZCbHW1EWAxroY7oROtjWZHX7k4+t/0c82VgwEr2YC
      kuLJxr39qNNctn2qErR/efW7m7sJiBdhI5AmH3kKuDBua1/7MYPatn7FlndSAH8q
      EponXQjK/cRMPrXlLxHHSBEO6f+QdbRFr/CqpnJdlY07t40/bFq64RInVOlrbL/e
      7AinxFVKQi+/pPPpOv9GG5G+qTXIRFrBgW115oFuRwReTByS6lTszsbKrn4+8JRI
      hBuHEBbFdo3CK28/1+iuB3bT23cLPgTpJGaB1kVIuUBcTba7NV34Kgre8xpD1Rc4
      puZ6YKwsMZErh9CNjEaQeisNKMhCo4mu9SJPFBn9VnAQyc9uEq+bCqB2Icko92x6
      5kGpc+O2h9HQM0FWGrI1PIqtKK7JFosubu2+rjw+vxnCi1/zrjiCE0ddlurtieva
      SRQXLwGmEXEWg7a3P7f0VYNRzN1jtwqtBJDP8rtThhI8ZzSeQSt/RUTo9u8V2SVy
      7LlEfT6WiZYpPxZt/LuvBmJEqPWr86r1DH9nVlWEPLL2tVwjBMoKecER62TLZZSZ
      xDChv7lAMg+i8CmAb2KaTCcTAh2rvPKFQhzPGgavaH1WDQj5i3Fi6+W5QbJgPnlo
      pjH9PDUKvUZNlzh17ebPCEr177XOOvGWO5F3mlWMV47rl8L5FCKbWu5OabufI7j4
      5X1JfXT1GQi2s/a/EbvEWU9CphPqN2SvPXhhXSQcvhLAe4bC2IH+vQN+qz+tlPWA
      9poFq2iaC5vAYO2g6AoOgWLm5ChpyDhdhbSRjXlacYZFoozKx5e0fFM8y/rxd+EB
      VDiQh9+qODe12ijQgjxvIaziDU9B84/uEcF8wseVs3cv2B8Ceyr+vCCLoC+XTGSG
      L3r1535uackcR2ejVKGUB1aWGdOY7Uxa6nql6AhCx+wTXjLvjeNDSlYF0+YwTmWM
      0KcrVDbgULO2E/cJcs9W7mgLdt59ItMM9JLqiJq2rfRckrhQx6at924QvgQWRM3w
      2udmY1eoaVloSIniXHtIXM4U/ciXm67ieF3ba3xlaXTnPal3zNax+cPu8cu+PX32
      APy1U/M0P5wPeYFBA8hpFLIq6G1pZG6PPsoRqieIGayJARRYN+98q7I0siSqAuI5
      YhovL4JPseDv4yJkUP6CeNGmPsE9f0jRomn5/CBnfMi5aESKW5ugYTesdUgOHkmz
      zE5S9VJBK2Ca3qpGDD8N/gbxln186wVxcfh1d2gBFl7FKQKoiztHprUPgydGWNc7
      MTS8NqfL
      -----END PUBLIC KEY-----
  - msp_id: Org2MSP
    from_block: 0
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehAMgsttw0Bx91xscydKx3I8ZFv1fFtOX+LZ/d
      iBWJg6I/EsTLHOzFGcj2niTtKBotPc9HIHxkFGJKmyaXEDka3rWWFX3pL1a9/Czf
      AMInVLv9Oq59Njimm5S/N/hjrL5nzS59zKzPZ46D2qBzqvrcZIgdWUKhw27Eut6U
      aq16rKwwI307N459rshWiyCC6e/7h89YTvrmsHKW9bZ12EO9++GGi/YNqKi3Z+9b
      AcERnRxuolnH1bye3hGXTr31+A2t0ZcVte8jYK5EWG00wFOcEgyTDXZXkX0WUjqT
      yrUu+jKWM2pNMMJborMCF25smB0vhtjmv0jZAn50J79RAP5N2MFIkSjBqbWCJHtl
      l7Pm5YrDbK8y0w5VOVS+0jONPuEOHwf7Ewu9QvAcg/gFAo81zkm+JAZnT4J6WmbD
      mE2XCiL80lUrXve9cPy9ID+7MpLiwAky8VjQS7krg74vog+rGHA2CBs65ih1NO+T
      lQJ3jAWfAuMCmnKSgmLAkhVPag+p07QaE7hO3W4uMXV9SCS2oRQMbfhbmJzubK7D
      7mnW02f6jL/ktscSE45YGhsLECr5daKrtF4J7oVpW6aWIzX2H6y7SKZ+GQ9/BEjl
      alM3+lOEnofFwQdtsUAzS3R0ezFPPbuBqjtnAF8BVH083E28uLeEnmqMXvgEUwFK
      h5HZ6Ec+f+1PmaLA1vPHVundq/UOdVuKEeTl0d7YJ/Hj3GOCHXa/K6Xk4Ypa3rO+
      7CWDPRlHhWcAi5JPfBjLk87J6hEyvIwzqag3UbtxbwlsxQxdv6juLi7PZShnmoVd
      +SpLnoI4ouDn96xg1WQfhavET8ySIdfu0US/FPom9mw08kOXLzl/yfQ5HVRgAKvs
      oWJ1q923Doe2FsGVr/z0ueC4YemoKfzpoi9O3szdJGpapCXVuy/HfvyfDqjy9ndw
      EluG0FsweHYGQJ6+8C+U7ehZf4E/wRmrjBbrwMkwlnkX/JYtMfXUcuqBUX4I5kW/
      8g6a596VJXfNduQOUwmQPiMMT3JgzZNCWYaGELlJE5eGeruRrXyzuPQx0DPcAU2X
      PrkX9p/9qVOQ+hXxNyaZTnxMco97rBQ5I8zCripoJH67xBpcuF/pyXFEdpa6UqTr
      1m45QqhW3NFGZSz+NXgoi50ZqPiRzJN3s/IvLf+tWmdbIa3U6fus5kaLLU/D/Ush
      HQ66ZrFtAsCkieJoKgq2LrzeP8eZqZgPB2331IqLNlkTIGPetpUrCO1eW+MgmTyF
      a0I8+b7n9sV4EY3OkT/ZWZJvh2WcbZkscb0tW8AsDFR2jxuYiHUKKZJD445W8MDf
      hd8prY0soE+hMwd0AKfDOy2JEbSlXjI+Ou4pla3fd7DhI5X9uOzyjCL+gF1XSLaD
      FlDRQeb1tYvwDHtYd+KI/RaJMRYqkRykDUWdZBF+mIS6cgMtwvcoqaUw9uJUjh6D
      wh5sI2QNXAf/6B3GvYScCE23DtvQgjI6+LMW6ymxiqdTDtIxTpKiVF1AUPbW2IiS
      UXqvCC1C8gSuGO1nDGIiErizZuBT2dO9377N6zPwn6CG8hLy0uH5+A3sRSthJXCR
      fBe9+ChBptnobjnMTuEOYsdHvHZzwlB7NBESMNdttxUDLPLqkU5mG/pH5o4h0tGO
      IJJ9GgXaOa6UkAYLDzfaMJ+wIo1wU8qpwpPbHUexuortLX+iBAWvbSw4Osxm1E3h
      Qa24c/oFxou/aABqc2dxirestUbOL7JStJkI/AlfL4tWLtmsy1VrZilqHN9wwvsM
      UdA8dE+ZnNIUUrfzOtwKW+PzdvuKBXoXbfXr4QYxRCKnGcSwsXD+SUuIs5yk5CFe
      EcUDa7Pp7z0cct2oYi0ttDfHSbBKEtuPL2NUnTpWP9G6sNlgE/zctfhjBFNc/0/3
      6Sz603fJzhI76uflr2jV+xM+WLFZ5tas9PJ3qC/xxfh56UkkVWVjM0qAd2H6WuI/
      K346+91lZidj1DEBFXUy+KyWCSt9gTludRZTm7J8lTmo3NHjRYJWswDWXH1V1Qs8
      C00IXk0bDi89ZvIserSJbckg0Vzez8l9l9z60RDg30zAW8DZ8zdu7QQU8/iAPDfd
      2qJdgZt1T9I51xprbDDAclz/A6uZ6G0l5Q+PouPhauwjmkF8U4l0u8NOrm/IEG5i
      t3gNqo9pAO/L+4Yvz60p6thnKeAA7276SXJ48Gl6OO/2I9ngHmu1RjlghbZ9OVoG
      znh5XqhA9oJoY6g8KbXwvhtKUglsytuI7gRXuOrkhA5/GxK+D42HjeyS5eXEiiot
      /rBVMTQ3mQDvbSa1BXY+n1E0w+e5Aq8eTSFDiNL5vQ5OyrSkvi7AM82pN+roxDFG
      BXLk69OPLjemMiWH+i736oGH+OHHdMX51LVGE7hxQUInSEcp1BeHjoL03kVEoqYn
      5pGicnDG5KgALFcjPsYc/J+fD68rLWQasH3Yq/7xwP+sNDus52y0VbpfWEzaHyKb
      8qTpk03ZF1I0LtFqAQh5owXt2J9+mRX16qK53C6KqvsQwoZ1G0q76arrFpxZHhOj
      KJs1EJh2pSBRJUfMPHbk067bX2j8ml3JMkNAgBu57xXGR/+pxfzZwMQsS0AAA6go
      NLLs2w9C
      -----END PUBLIC KEY-----
